#include "collector/input/merger.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "collector/input/limits.h"
#include "collector/support/error.h"
#include "collector/support/secrets.h"
#include "collector/support/units.h"

namespace hperf {
namespace {

std::string identity_of(const Function& function) {
  return fmt::format("{1}{0}{2}{0}{3}{0}{4}{0}{5}", '\0', function.module, function.signature, function.file,
                     function.line, function.line == 0 ? function.address.value_or(0) : 0);
}

std::string bounded_name(std::string name) {
  if (name.size() <= kMaxNameBytes) return name;
  return name.substr(0, kMaxNameBytes) + "…";
}

// `into` stays ordered by `raw_ns`.
void merge_latency(std::vector<LatencyBucket>& into, std::vector<LatencyBucket> from) {
  const auto is_shorter = [](const LatencyBucket& a, const LatencyBucket& b) { return a.raw_ns < b.raw_ns; };
  std::erase_if(from, [](const LatencyBucket& bucket) { return bucket.calls == 0; });
  if (from.empty()) return;
  std::stable_sort(from.begin(), from.end(), is_shorter);
  std::vector<LatencyBucket> both;
  std::merge(into.begin(), into.end(), from.begin(), from.end(), std::back_inserter(both), is_shorter);
  into.clear();
  for (const LatencyBucket& bucket : both) {
    if (into.empty() || into.back().raw_ns != bucket.raw_ns) {
      into.push_back(bucket);
      continue;
    }
    LatencyBucket& sum = into.back();
    sum.calls += bucket.calls;
    sum.ns += (bucket.ns - sum.ns) * static_cast<double>(bucket.calls) / static_cast<double>(sum.calls);
  }
}

// Gives every site a node: without an instrumented caller, its unwound stack is added to the tree.
void graft_stacks(Report& report, Heap& heap) {
  std::vector<Node>& nodes = report.tree.nodes;
  const auto add_node = [&](Index parent, Index function) {
    nodes.push_back({parent, function});
    return static_cast<Index>(nodes.size()) - 1;
  };
  std::vector<Index> grafts(heap.frames.size(), kNone);
  std::vector<Index> chain;
  for (Site& site : heap.sites) {
    if (site.instrumented) continue;
    if (site.frame == kNone) {
      report.functions.push_back(
          {.name = "[unknown caller]", .signature = "[unknown caller]", .kind = FunctionKind::kUnwound});
      site.node = add_node(kNone, static_cast<Index>(report.functions.size()) - 1);
      continue;
    }
    for (Index frame = site.frame; frame != kNone && grafts[frame] == kNone; frame = heap.frames[frame].parent)
      chain.push_back(frame);
    for (; !chain.empty(); chain.pop_back()) {
      const Frame& frame = heap.frames[chain.back()];
      grafts[chain.back()] = add_node(frame.parent == kNone ? kNone : grafts[frame.parent], frame.function);
    }
    site.node = grafts[site.frame];
  }
}

// A frame that is in no node stands below an instrumented function, which has its allocations.
void mark_allocating_for_callers(Profile& profile) {
  for (Function& function : profile.functions) function.allocates_for_caller = !function.timed();
  for (const Node& node : profile.tree.nodes) profile.functions[node.function].allocates_for_caller = false;
}

void forget_peak(CallTree& tree) {
  for (Node& node : tree.nodes) node.costs.heap.peak_bytes = 0;
}

}  // namespace

void Merger::add(Report report) {
  magnitude_ += report.magnitude;
  if (magnitude_ > kMaxMagnitude)
    throw InputError("cannot read " + report.path.string() + ": its figures are too large to add up");
  if (empty()) {
    profile_.run_id = report.run_id;
    profile_.folder = report.path.parent_path();
  }
  profile_.snapshot |= report.snapshot;
  Thread& thread = report.thread;
  thread.process = add_process(report);
  attach_sites(report, thread.process);

  std::vector<Index> functions;
  functions.reserve(report.functions.size());
  for (Function& function : report.functions) functions.push_back(add_function(std::move(function)));
  for (Index& function : thread.open) function = functions[function];
  for (Node& node : report.tree.nodes) {
    node.function = functions[node.function];
    if (node.costs.estimated && node.parent != kNone) report.tree.nodes[node.parent].costs.callee_estimated = true;
    thread.calls += node.costs.calls;
    thread.total_ns += node.costs.self_ns;
  }
  check_room(report);
  add_counters(report);
  add_ticks(report);
  add_to_rank(report);
  renumber_timeline(report, functions);

  const std::vector<Index> nodes = tree_.merge(report.tree);
  if (report.heap) add_sites(*report.heap, thread.process, functions, nodes);
  if (options_.thread_trees) {
    TreeBuilder own;
    own.merge(report.tree);
    thread.tree = own.take();
  }
  profile_.threads.push_back(std::move(thread));
  if (options_.trim_threads) options_.trim_threads(profile_.threads);
}

// These tables are products, which grow faster than the files do.
void Merger::check_room(const Report& report) const {
  const auto is_new = [&](const Counter& counter) {
    return std::none_of(profile_.counters.begin(), profile_.counters.end(),
                        [&](const Counter& known) { return known.name == counter.name; });
  };
  const size_t counters =
      profile_.counters.size() + std::count_if(report.counters.begin(), report.counters.end(), is_new);
  if (counters > kMaxRunCounters) {
    throw InputError(fmt::format("cannot read {}: the run has more counters than the limit of {}", report.path.string(),
                                 kMaxRunCounters));
  }
  size_t open_names = 0;
  for (const Index function : report.thread.open) open_names += profile_.functions[function].name.size();
  memory_.spend_for(report.path, 2 * open_names);
  const size_t rows = tree_.size() + report.tree.nodes.size() + profile_.functions.size();
  memory_.require_for(
      report.path, rows * counters * sizeof(int64_t) + ranks_.size() * profile_.functions.size() * sizeof(RankCosts));
}

Index Merger::add_process(Report& report) {
  Image& image = images_[report.run_id + '\0' + report.process.image_id];
  ++image.threads;
  if (image.process == kNone) {
    image.process = static_cast<Index>(profile_.processes.size());
    image.expected_threads = report.process_threads;
    // Reports of release 1.0 and of other writers hold them.
    report.process.command = mask_secrets(report.process.command);
    profile_.processes.push_back(report.process);
  } else if (report.process.heap && !report.process.heap->curve.empty()) {
    profile_.processes[image.process].heap = report.process.heap;
  }
  return image.process;
}

Index Merger::add_function(Function function) {
  const auto [entry, added] =
      functions_.try_emplace(identity_of(function), static_cast<Index>(profile_.functions.size()));
  std::vector<LatencyBucket> latency = std::exchange(function.latency, {});
  if (added) {
    for (std::string* name : {&function.name, &function.file, &function.module}) *name = bounded_name(std::move(*name));
    profile_.functions.push_back(std::move(function));
  } else {
    Function& known = profile_.functions[entry->second];
    if (!known.timed() && function.timed()) {
      known.kind = function.kind;
      known.address = function.address;
    }
    if (function.min_ns && function.max_ns) known.widen(*function.min_ns, *function.max_ns);
  }
  merge_latency(profile_.functions[entry->second].latency, std::move(latency));
  return entry->second;
}

Index Merger::counter_named(const std::string& name) {
  std::vector<Counter>& counters = profile_.counters;
  const auto found =
      std::find_if(counters.begin(), counters.end(), [&](const Counter& other) { return other.name == name; });
  const auto which = static_cast<Index>(found - counters.begin());
  if (found == counters.end()) {
    counters.push_back({.name = name, .available = true});
    threads_with_counter_.push_back(0);
  }
  return which;
}

void Merger::add_counters(Report& report) {
  for (const Counter& counter : report.counters) {
    const Index which = counter_named(counter.name);
    Counter& merged = profile_.counters[which];
    const auto column = report.counter_columns.find(counter.name);
    // A thread without calls has no values to lack.
    const bool has_values = counter.available && column != report.counter_columns.end();
    merged.available &= has_values || (counter.available && report.thread.calls == 0);
    merged.multiplexed |= counter.multiplexed;
    if (merged.reason.empty()) merged.reason = counter.reason;
    threads_with_counter_[which] += report.thread.calls > 0;
    report.tree.counters.resize(profile_.counters.size());
    if (has_values) report.tree.counters[which] = std::move(column->second);
  }
  for (auto& column : report.tree.counters) column.resize(report.tree.nodes.size());
}

void Merger::add_ticks(const Report& report) {
  for (const Tick& tick : report.ticks) {
    const auto [entry, added] = ticks_.try_emplace(tick.tag, tick);
    Tick& sum = entry->second;
    if (!added)
      sum = {tick.tag, sum.count + tick.count, sum.total_ns + tick.total_ns, std::min(sum.min_ns, tick.min_ns),
             std::max(sum.max_ns, tick.max_ns)};
  }
}

// Processes peak at different times, so only the largest one's sites keep their share of the peak.
void Merger::attach_sites(Report& report, Index process) {
  if (!report.heap || !report.process.heap) return;
  const int64_t peak = report.process.heap->peak_bytes;
  if (heap_.peak_process == kNone || (process != heap_.peak_process && peak > heap_.totals.peak_bytes)) {
    heap_.peak_process = process;
    heap_.totals.peak_bytes = peak;
    forget_peak(tree_.tree());
    for (Thread& thread : profile_.threads) forget_peak(thread.tree);
    for (Site& site : heap_.sites) site.costs.peak_bytes = 0;
  }
  graft_stacks(report, *report.heap);
  for (const Site& site : report.heap->sites) report.tree.nodes[site.node].costs.heap += costs_of(site, process);
}

HeapCosts Merger::costs_of(const Site& site, Index process) const {
  HeapCosts costs = site.costs;
  if (process != heap_.peak_process) costs.peak_bytes = 0;
  return costs;
}

void Merger::add_sites(const Heap& heap, Index process, const std::vector<Index>& functions,
                       const std::vector<Index>& nodes) {
  heap_.frees += heap.frees;
  heap_.unknown_frees += heap.unknown_frees;
  std::vector<Index> files;
  files.reserve(heap.files.size());
  for (const std::string& file : heap.files) files.push_back(files_(bounded_name(file)));
  std::vector<Index> frames;
  frames.reserve(heap.frames.size());
  for (Frame frame : heap.frames) {
    if (frame.parent != kNone) frame.parent = frames[frame.parent];
    if (frame.file != kNone) frame.file = files[frame.file];
    frame.function = functions[frame.function];
    const auto [entry, added] = frames_.try_emplace(
        {frame.parent, frame.function, frame.file, frame.line, frame.inlined}, static_cast<Index>(heap_.frames.size()));
    if (added) heap_.frames.push_back(frame);
    frames.push_back(entry->second);
  }
  const int64_t peak = heap_.totals.peak_bytes;
  for (const Site& site : heap.sites) {
    const Index frame = site.frame == kNone ? kNone : frames[site.frame];
    const auto [entry, added] = sites_.try_emplace({nodes[site.node], frame, site.instrumented, site.runtime},
                                                   static_cast<Index>(heap_.sites.size()));
    if (added) heap_.sites.push_back({nodes[site.node], frame, site.instrumented, site.runtime});
    Site& sum = heap_.sites[entry->second];
    sum.costs += costs_of(site, process);
    if (site.costs.peak_bytes > 0) heap_.peak_shares.push_back({process, entry->second, site.costs.peak_bytes});
    for (const auto& [size, blocks] : site.sizes) sum.sizes[size] += blocks;
    heap_.totals += site.costs;
    heap_.totals.peak_bytes = peak;
  }
}

void Merger::add_to_rank(const Report& report) {
  if (!report.process.rank) return;
  Rank& rank = ranks_[*report.process.rank];
  rank.number = *report.process.rank;
  rank.host = report.process.host;
  const std::vector<Costs> sums = costs_by_function(report.tree, profile_.functions.size());
  rank.functions.resize(sums.size());
  for (size_t function = 0; function < sums.size(); ++function) {
    rank.functions[function].calls += sums[function].calls;
    rank.functions[function].total_ns += sums[function].total_ns;
    rank.functions[function].self_ns += sums[function].self_ns;
  }
}

void Merger::renumber_timeline(Report& report, const std::vector<Index>& functions) {
  Timeline& timeline = report.thread.timeline;
  if (!options_.timelines) timeline = {};
  for (std::string& label : timeline.labels) label = bounded_name(std::move(label));
  for (Call& call : timeline.calls) call.function = functions[call.function];
  auto columns = std::exchange(timeline.counters, {});
  timeline.counters.resize(profile_.counters.size());
  for (size_t own = 0; own < columns.size(); ++own) {
    const Index which = find_counter(profile_, report.events.counter_names.texts()[own]);
    if (which != kNone) timeline.counters[which] = std::move(columns[own]);
  }
}

void Merger::finish_functions() {
  sum_functions(profile_);
  mark_allocating_for_callers(profile_);
  const double hook = hook_ns(profile_);
  for (Function& function : profile_.functions) {
    sort_latency(function);
    function.too_short =
        static_cast<double>(function.costs.total_ns) < hook * static_cast<double>(function.costs.calls);
  }
}

void Merger::warn_of_gaps() {
  int64_t missing = 0;
  for (const auto& [id, image] : images_)
    missing += std::clamp<int64_t>(image.expected_threads - image.threads, 0, INT32_MAX);
  if (missing > 0 && options_.thread.empty()) {
    profile_.warnings.push_back("the figures leave out " + count_of(missing, "thread") +
                                " whose reports were not given");
  }
  const auto with_heap = std::count_if(profile_.processes.begin(), profile_.processes.end(),
                                       [](const Process& process) { return process.heap.has_value(); });
  if (with_heap > 0 && static_cast<size_t>(with_heap) < profile_.processes.size()) {
    profile_.warnings.push_back("the heap figures cover only the " + count_of(with_heap, "process") +
                                " that recorded the heap");
  }
  const auto with_calls = std::count_if(profile_.threads.begin(), profile_.threads.end(),
                                        [](const Thread& thread) { return thread.calls > 0; });
  for (size_t which = 0; which < profile_.counters.size(); ++which) {
    Counter& counter = profile_.counters[which];
    counter.available &= threads_with_counter_[which] >= static_cast<size_t>(with_calls);
    if (!counter.available && counter.reason.empty()) counter.reason = "some threads did not record it";
  }
}

Profile Merger::finish() {
  profile_.raw = options_.raw;
  profile_.chosen_threads = !options_.thread.empty();
  profile_.tree = tree_.take();
  profile_.tree.counters.resize(profile_.counters.size(),
                                std::vector<int64_t>(profile_.counters.empty() ? 0 : profile_.tree.nodes.size()));
  profile_.start_ns = profile_.processes.front().start_ns;
  for (const Process& process : profile_.processes) {
    profile_.start_ns = std::min(profile_.start_ns, process.start_ns);
    profile_.end_ns = std::max(profile_.end_ns, process.end_ns);
  }
  for (Thread& thread : profile_.threads) thread.timeline.counters.resize(profile_.counters.size());
  std::stable_sort(profile_.threads.begin(), profile_.threads.end(), [&](const Thread& a, const Thread& b) {
    return std::tuple(profile_.processes[a.process].start_ns, a.process, !a.main, a.start_ns, a.id) <
           std::tuple(profile_.processes[b.process].start_ns, b.process, !b.main, b.start_ns, b.id);
  });
  if (heap_.peak_process != kNone) {
    heap_.files = files_.texts();
    profile_.heap = std::move(heap_);
  }
  for (auto& [tag, tick] : ticks_) profile_.ticks.push_back(std::move(tick));
  for (auto& [number, rank] : ranks_) {
    rank.functions.resize(profile_.functions.size());
    profile_.ranks.push_back(std::move(rank));
  }
  finish_functions();
  warn_of_gaps();
  return std::move(profile_);
}

}  // namespace hperf
