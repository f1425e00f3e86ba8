#include "collector/importer/plain_reports.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "collector/importer/heap_replay.h"
#include "collector/importer/plain_threads.h"
#include "collector/report/timeline_builder.h"
#include "collector/support/error.h"

namespace hperf::importer {
namespace {

constexpr size_t kBytesPerPath = 4 * sizeof(Node);  // in the thread's rows and the run's tree, and their indices

// Eight buckets to each power of two, so that the middle is within 6.25% of all in it.
int64_t bucket_middle(int64_t ns) {
  const int shift = std::max(0, static_cast<int>(std::bit_width(static_cast<uint64_t>(ns))) - 4);
  return (ns >> shift << shift) + (int64_t{1} << shift) / 2;
}

// Gives the row of each call. Nothing is known of the writer's own cost, so raw and corrected times are the same.
std::vector<Index> sum_calls(ThreadProfile& profile, report::MemoryAllowance& memory) {
  KeyIndex paths;
  std::vector<Index> rows;
  std::vector<std::map<int64_t, int64_t>> buckets(profile.functions.size());
  for (const Call& call : profile.thread.timeline.calls) {
    const Index parent = call.parent == kNone ? kNone : rows[call.parent];
    const Index row = rows.emplace_back(paths.add(KeyIndex::pair(parent, call.function)));
    if (row == std::ssize(profile.rows)) {
      memory.spend(kBytesPerPath);
      profile.rows.push_back({parent, call.function});
      profile.extremes.emplace_back();
    }
    const int64_t ns = call.end_ns - call.start_ns;
    profile.rows[row].costs.raw += CallCosts{.calls = call.inherited ? 0 : 1, .total_ns = ns, .self_ns = ns};
    if (parent != kNone) profile.rows[parent].costs.raw.self_ns -= ns;
    if (call.inherited) continue;
    profile.extremes[row].raw.widen(ns, ns);
    ++buckets[call.function][bucket_middle(ns)];
  }
  for (Row& row : profile.rows) row.costs.corrected = row.costs.raw;
  for (auto& extremes : profile.extremes) extremes.corrected = extremes.raw;
  profile.estimated.resize(profile.rows.size());
  for (size_t function = 0; function < buckets.size(); ++function) {
    for (const auto& [ns, calls] : buckets[function])
      profile.functions[function].latency.push_back({ns, static_cast<double>(ns), calls});
  }
  return rows;
}

// Each row gets one site, and allocations outside any call one more.
void list_steps(ThreadProfile& profile, const std::vector<Index>& rows, std::vector<HeapStep>& steps) {
  ThreadAllocations& heap = profile.heap.emplace();
  KeyIndex sites;
  for (const HeapEvent& event : profile.thread.timeline.heap_events) {
    Index site = kNone;
    if (!event.is_free) {
      const Index row = event.call == kNone ? kNone : rows[event.call];
      site = static_cast<Index>(sites.add(row));
      if (site == std::ssize(heap.sites)) heap.sites.push_back({{.node = row, .instrumented = row != kNone}});
    }
    steps.push_back({&event, &heap, site});
  }
}

// Takes the thread's span from its events, and forgets any further keys, which mean nothing without a tree.
void prepare(report::Report& report) {
  ThreadProfile& profile = report.profile;
  profile = {.run_id = profile.run_id, .snapshot = profile.snapshot, .thread = profile.thread, .ticks = profile.ticks};
  Thread& thread = profile.thread;
  thread.open.clear();
  thread.events = std::ssize(report.events.list);
  thread.start_ns = report.events.list.empty() ? 0 : report.events.list.front().time_ns;
  thread.end_ns = 0;
  for (const report::ListedEvent& event : report.events.list) thread.end_ns = std::max(thread.end_ns, event.time_ns);
  if (thread.dropped_events > 0)
    report.warnings.emplace_back("it dropped events and has no totals, so its figures leave those out");
}

double sum_of_times_and_sizes(const Timeline& timeline) {
  double sum = 0;
  for (const Call& call : timeline.calls) sum += static_cast<double>(call.end_ns - call.start_ns);
  for (const HeapEvent& event : timeline.heap_events) sum += static_cast<double>(event.size);
  return sum;
}

}  // namespace

std::vector<report::Report> import_plain_reports(std::vector<report::Report> files, report::MemoryAllowance& memory) {
  const size_t file_count = files.size();
  std::vector<report::Report> reports = separate_plain_threads(std::move(files), memory);
  std::vector<HeapStep> steps;
  Process process{.image_id = "plain", .start_ns = std::numeric_limits<int64_t>::max()};
  double magnitude = 0;
  for (report::Report& report : reports) {
    prepare(report);
    ThreadProfile& profile = report.profile;
    if (profile.thread.events > 0) process.start_ns = std::min(process.start_ns, profile.thread.start_ns);
    process.end_ns = std::max(process.end_ns, profile.thread.end_ns);
    report::build_timeline(report);
    reading_file(report.path, [&] {
      report::require_summable(magnitude += sum_of_times_and_sizes(profile.thread.timeline));
      list_steps(profile, sum_calls(profile, memory), steps);
    });
    process.instrumented |= !profile.rows.empty();
  }
  process.start_ns = std::min(process.start_ns, process.end_ns);
  // Without a single heap event, the writer probably did not watch the heap.
  if (!steps.empty()) process.heap = replay_heap(std::move(steps));

  // A file whose events all came from other files stands for one of the threads found in those.
  size_t surplus = reports.size() - file_count;
  for (report::Report& report : reports) {
    ThreadProfile& profile = report.profile;
    profile.process = process;
    if (!process.heap) profile.heap.reset();
    if (profile.thread.events == 0) profile.thread.start_ns = profile.thread.end_ns = process.start_ns;
    report.has_totals = profile.thread.events > 0 || surplus == 0;
    surplus -= !report.has_totals;
    // One curve serves all the threads.
    if (report.has_totals && process.heap) process.heap->curve.clear();
  }
  return reports;
}

}  // namespace hperf::importer
