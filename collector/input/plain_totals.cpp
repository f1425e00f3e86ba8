#include "collector/input/plain_totals.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "collector/input/limits.h"
#include "collector/input/plain_threads.h"
#include "collector/input/timeline_builder.h"
#include "collector/support/error.h"

namespace hperf {
namespace {

constexpr size_t kCurveSamples = 1000;
constexpr size_t kBytesPerPath = 4 * sizeof(Node);  // in the thread's tree and the run's, and their indices

void add_magnitude(Report& report, int64_t amount) {
  report.magnitude += static_cast<double>(amount);
  if (report.magnitude > kMaxMagnitude)
    throw InputError("cannot read " + report.path.string() + ": its figures are too large to add up");
}

// Eight buckets to each power of two, so that the middle is within 6.25% of all in it.
int64_t bucket_middle(int64_t ns) {
  const int shift = std::max(0, static_cast<int>(std::bit_width(static_cast<uint64_t>(ns))) - 4);
  return (ns >> shift << shift) + (int64_t{1} << shift) / 2;
}

// Gives the node of each call.
std::vector<Index> total_calls(Report& report, MemoryAllowance& memory) {
  TreeBuilder tree;
  std::vector<Index> nodes;
  std::vector<std::map<int64_t, int64_t>> buckets(report.functions.size());
  for (const Call& call : report.thread.timeline.calls) {
    const Index parent = call.parent == kNone ? kNone : nodes[call.parent];
    const int64_t ns = call.end_ns - call.start_ns;
    add_magnitude(report, ns);
    const size_t known_paths = tree.size();
    nodes.push_back(tree.child(parent, call.function));
    if (tree.size() > known_paths) memory.spend_for(report.path, kBytesPerPath);
    tree.costs(nodes.back()) += {.calls = call.inherited ? 0 : 1, .total_ns = ns, .self_ns = ns};
    if (parent != kNone) tree.costs(parent).self_ns -= ns;
    if (call.inherited) continue;
    report.functions[call.function].widen(ns, ns);
    ++buckets[call.function][bucket_middle(ns)];
  }
  for (size_t function = 0; function < buckets.size(); ++function) {
    for (const auto& [ns, calls] : buckets[function])
      report.functions[function].latency.push_back({ns, static_cast<double>(ns), calls});
  }
  report.tree = tree.take();
  return nodes;
}

struct Step {
  const HeapEvent* event;
  Heap* heap;
  Index site;
};

// Each node gets one site, and allocations outside any call one more.
void list_steps(Report& report, const std::vector<Index>& nodes, std::vector<Step>& steps) {
  Heap& heap = report.heap.emplace();
  std::map<Index, Index> sites;
  for (const HeapEvent& event : report.thread.timeline.heap_events) {
    add_magnitude(report, event.size);
    Index site = kNone;
    if (!event.is_free) {
      const Index node = event.call == kNone ? kNone : nodes[event.call];
      const auto [entry, added] = sites.try_emplace(node, static_cast<Index>(heap.sites.size()));
      if (added) heap.sites.push_back({.node = node, .instrumented = node != kNone});
      site = entry->second;
    }
    steps.push_back({&event, &heap, site});
  }
}

HeapCosts& costs_of(const Step& step) { return step.heap->sites[step.site].costs; }

ProcessHeap replay(const std::vector<Step>& steps) {
  ProcessHeap whole;
  std::unordered_map<uint64_t, size_t> live;
  std::unordered_map<const Heap*, size_t> newest;
  std::vector<size_t> freed_at(steps.size(), steps.size());
  int64_t live_bytes = 0;
  int64_t most = 0;
  size_t peak_at = 0;
  for (size_t at = 0; at < steps.size(); ++at) {
    const Step& step = steps[at];
    const HeapEvent& event = *step.event;
    if (event.address == 0) continue;  // A failed allocation, or free(NULL).
    // An address that is handed out again was freed, even if no event says so.
    const auto block = live.find(event.address);
    if (block != live.end()) {
      live_bytes -= steps[block->second].event->size;
      freed_at[block->second] = at;
      ++step.heap->frees;
      if (steps[block->second].heap == step.heap && newest[step.heap] == block->second)
        ++costs_of(steps[block->second]).temporaries;
      live.erase(block);
    } else if (event.is_free) {
      ++step.heap->unknown_frees;
    }
    if (!event.is_free) {
      newest[step.heap] = live[event.address] = at;
      live_bytes += event.size;
      costs_of(step) += {.allocs = 1, .alloc_bytes = event.size};
      ++step.heap->sites[step.site]
            .sizes[static_cast<int64_t>(std::bit_ceil<uint64_t>(std::min(event.size, int64_t{1} << 62)))];
    }
    if (live_bytes > whole.peak_bytes) {
      whole.peak_bytes = live_bytes;
      whole.peak_time_ns = event.time_ns;
      peak_at = at;
    }
    most = std::max(most, live_bytes);
    if (at % (steps.size() / kCurveSamples + 1) == 0 || at + 1 == steps.size()) {
      whole.curve.push_back({event.time_ns, live_bytes, std::exchange(most, live_bytes)});
    }
  }
  for (size_t at = 0; at < steps.size(); ++at) {
    const HeapEvent& event = *steps[at].event;
    if (event.is_free || event.address == 0) continue;
    if (freed_at[at] == steps.size()) costs_of(steps[at]) += {.leaks = 1, .leaked_bytes = event.size};
    if (at <= peak_at && freed_at[at] > peak_at) costs_of(steps[at]).peak_bytes += event.size;
  }
  return whole;
}

// Takes the thread's span from its events, and forgets any further keys, which mean nothing without a tree.
void prepare(Report& report) {
  report.functions.clear();
  report.thread.open.clear();
  report.thread.events = static_cast<int64_t>(report.events.list.size());
  report.thread.start_ns = report.events.list.empty() ? 0 : report.events.list.front().time_ns;
  report.thread.end_ns = 0;
  for (const Event& event : report.events.list) report.thread.end_ns = std::max(report.thread.end_ns, event.time_ns);
  if (report.thread.dropped_events > 0)
    report.warnings.emplace_back("it dropped events and has no totals, so its figures leave those out");
}

}  // namespace

void total_plain_reports(std::vector<Report> files, MemoryAllowance& memory, const std::function<void(Report)>& take) {
  const size_t file_count = files.size();
  std::vector<Report> reports = separate_plain_threads(std::move(files), memory);
  std::vector<Step> steps;
  Process process{.image_id = "plain", .start_ns = std::numeric_limits<int64_t>::max()};
  double magnitude = 0;
  for (Report& report : reports) {
    prepare(report);
    if (report.thread.events > 0) process.start_ns = std::min(process.start_ns, report.thread.start_ns);
    process.end_ns = std::max(process.end_ns, report.thread.end_ns);
    build_timeline(report);
    list_steps(report, total_calls(report, memory), steps);
    process.instrumented |= !report.tree.nodes.empty();
    if ((magnitude += report.magnitude) > kMaxMagnitude) add_magnitude(report, std::numeric_limits<int64_t>::max());
  }
  process.start_ns = std::min(process.start_ns, process.end_ns);
  std::stable_sort(steps.begin(), steps.end(),
                   [](const Step& a, const Step& b) { return a.event->time_ns < b.event->time_ns; });
  // Without a single heap event, the writer probably did not watch the heap.
  if (!steps.empty()) process.heap = replay(steps);

  // A file whose events all came from other files stands for one of the threads found in those.
  size_t surplus = reports.size() - file_count;
  for (Report& report : reports) {
    report.process = process;
    report.process_threads = 0;
    if (steps.empty()) report.heap.reset();
    if (report.thread.events == 0) {
      report.thread.start_ns = report.thread.end_ns = process.start_ns;
      report.redundant = surplus > 0;
      surplus -= report.redundant;
    }
    take(std::move(report));
  }
}

}  // namespace hperf
