#include "collector/input/merger.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "collector/model/metric_table.h"
#include "collector/report/limits.h"
#include "collector/support/error.h"
#include "collector/support/secrets.h"
#include "collector/support/units.h"

namespace hperf::input {
namespace {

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

// The sum of its counts, times and sizes.
double magnitude_of(const ThreadProfile& part, bool raw) {
  double sum = magnitude_of_times(part);
  const auto add = [&](auto... amounts) { sum += (static_cast<double>(amounts) + ...); };
  const Thread& thread = part.thread;
  add(thread.overhead_ns.value_or(0), thread.filtered_calls, thread.events, thread.dropped_events);
  for (const Function& function : part.functions) {
    for (const LatencyBucket& bucket : function.latency) add(bucket.calls);
  }
  for (const Row& row : part.rows) {
    std::apply(add, fields_of(row.costs.choose(raw)));
    add(std::abs(row.folded_ns.choose(raw)), 2 * static_cast<double>(row.hooks_ns));
  }
  for (const std::optional<CounterColumn>& column : part.counters) {
    if (!column) continue;
    for (const int64_t value : column->choose(raw)) add(value);
  }
  for (const Tick& tick : part.ticks) add(tick.count, tick.total_ns);
  if (!part.heap) return sum;
  add(part.heap->frees, part.heap->unknown_frees.value_or(0));
  for (const Site& site : part.heap->sites) {
    std::apply(add, fields_of(site.costs));
    std::apply(add, fields_of(site.mapped));
    for (const auto& [size, blocks] : site.sizes) add(blocks);
  }
  return sum;
}

// A frame below an instrumented function leaves its allocations to that.
void mark_allocating_for_callers(Profile& profile) {
  for (Function& function : profile.functions) function.allocates_for_caller = !function.timed();
  std::vector<bool> below_a_call;
  for (const Node& node : profile.tree.nodes) {
    Function& function = profile.functions[node.function];
    below_a_call.push_back(node.costs.total_ns != 0 || node.costs.calls != 0 ||
                           (node.parent != kNone && below_a_call[node.parent]));
    if (!below_a_call.back() || node.costs.allocs != 0 || node.costs.mapped_bytes != 0)
      function.allocates_for_caller = false;
  }
}

void forget_peak(CallTree& tree) {
  for (Node& node : tree.nodes) node.costs.peak_bytes = 0;
}

}  // namespace

std::string identity_of(const Function& function) {
  return fmt::format("{1}{0}{2}{0}{3}{0}{4}{0}{5}", '\0', function.module, function.signature, function.file,
                     function.line, function.line == 0 ? function.address.value_or(0) : 0);
}

void Merger::add(ThreadProfile part) {
  report::require_summable(magnitude_ += magnitude_of(part, options_.raw));
  if (empty()) profile_.run_id = part.run_id;
  profile_.snapshot |= part.snapshot;
  Thread& thread = part.thread;
  thread.process = add_process(part);
  CallTree tree = take_tree(part);
  attach_sites(part, tree);
  attach_samples_and_waits(part, tree);

  Renumbering renumber;
  renumber.functions.reserve(part.functions.size());
  for (Function& function : part.functions) renumber.functions.push_back(add_function(std::move(function)));
  for (Index& function : thread.open) function = renumber.functions[function];
  for (Node& node : tree.nodes) {
    node.function = renumber.functions[node.function];
    thread.calls += node.costs.calls;
    thread.total_ns += node.costs.self_ns;
  }
  set_outermost_times(tree);
  check_room(part, tree);
  add_counters(part, tree);
  note_unrecorded(part);
  add_ticks(part);
  add_to_rank(part.process, tree);
  adapt_timeline(part, renumber.functions);

  renumber.nodes = tree_.merge(tree);
  for (SiteStep& step : thread.timeline.site_steps) step.node = renumber.nodes[step.node];
  renumber.frames = frames_.add(part.unwound, renumber.functions);
  if (part.heap) heap_.add(*part.heap, thread.process, renumber);
  renumber.frames = frames_.add(part.time_stacks, renumber.functions);
  times_.add(part, renumber, options_.thread_trees);
  if (options_.thread_trees) {
    TreeBuilder own;
    own.merge(tree);
    thread.tree = own.take();
  }
  profile_.threads.push_back(std::move(thread));
  if (options_.trim_threads) options_.trim_threads(profile_.threads);
}

Index Merger::add_process(const ThreadProfile& part) {
  SeenImage& image = images_[part.run_id + '\0' + part.process.image_id];
  ++image.threads;
  if (image.process == kNone) {
    image.process = static_cast<Index>(profile_.processes.size());
    Process& process = profile_.processes.emplace_back(part.process);
    // Reports of release 1.0 and of other writers hold them.
    process.command = mask_secrets(process.command);
  } else if (part.process.heap && !part.process.heap->curve.empty()) {
    profile_.processes[image.process].heap = part.process.heap;
  }
  return image.process;
}

// One node a row, without counters. The rows' extremes go to their functions.
CallTree Merger::take_tree(ThreadProfile& part) const {
  auto row = part.rows.begin();
  for (const auto& both : std::exchange(part.extremes, {})) {
    const auto [min_ns, max_ns] = both.choose(options_.raw);
    Function& function = part.functions[row++->function];
    if (min_ns != kNotMeasured && max_ns != kNotMeasured) function.widen(min_ns, max_ns);
  }
  CallTree tree;
  tree.nodes.reserve(part.rows.size() + part.unwound.frames.size());
  for (const auto& [parent, function, costs, folded_ns, hooks_ns] : std::exchange(part.rows, {})) {
    const bool estimated = part.estimated[tree.nodes.size()];
    tree.nodes.push_back({parent, function, {costs.choose(options_.raw)}});
    Costs& added = tree.nodes.back().costs;
    added.estimated = estimated;
    added.folded_ns = folded_ns.choose(options_.raw);
    added.hooks_ns = hooks_ns;
    if (estimated && parent != kNone) tree.nodes[parent].costs.callee_estimated = true;
  }
  return tree;
}

// Allocations count for the innermost instrumented call. Without one, the unwound stack joins the tree.
void Merger::attach_sites(ThreadProfile& part, CallTree& tree) {
  if (!part.heap || !part.process.heap) return;
  if (heap_.offer_peak(part.thread.process, part.process.heap->peak_bytes)) {
    forget_peak(tree_.tree());
    for (Thread& thread : profile_.threads) forget_peak(thread.tree);
  }
  heap_.offer_mapped_peak(part.thread.process, part.process.heap->mapped_peak_bytes.value_or(0));
  StackGrafter grafter(tree, part.unwound);
  for (Site& site : part.heap->sites) {
    if (!site.instrumented) site.node = grafter.graft(site);
    if (site.node == kNone) {
      site.node = static_cast<Index>(tree.nodes.size());
      tree.nodes.push_back({kNone, static_cast<Index>(part.functions.size())});
      part.functions.push_back(
          {.name = "[unknown caller]", .signature = "[unknown caller]", .kind = FunctionKind::kUnwound});
    }
    const Index owner = site.instrumented ? grafter.owner_of(site, part.functions) : site.node;
    tree.nodes[owner].costs += heap_.costs_of(site, part.thread.process);
    for (SiteStep& step : site.steps) {
      step.node = owner;
      if (options_.timelines) part.thread.timeline.site_steps.push_back(step);
    }
  }
}

Index Merger::add_function(Function function) {
  const auto [entry, added] =
      functions_.try_emplace(identity_of(function), static_cast<Index>(profile_.functions.size()));
  std::vector<LatencyBucket> latency = std::exchange(function.latency, {});
  for (LatencyBucket& bucket : latency) bucket.ns = options_.raw ? static_cast<double>(bucket.raw_ns) : bucket.ns;
  if (added) {
    for (std::string* name : {&function.name, &function.file, &function.module})
      *name = report::bounded_name(std::move(*name));
    profile_.functions.push_back(std::move(function));
  } else {
    Function& known = profile_.functions[entry->second];
    if (!known.timed() && function.timed()) {
      known.kind = function.kind;
      known.address = function.address;
    }
    known.unhooked |= function.unhooked;
    known.allocator_wrapper |= function.allocator_wrapper;
    if (function.min_ns && function.max_ns) known.widen(*function.min_ns, *function.max_ns);
  }
  merge_latency(profile_.functions[entry->second].latency, std::move(latency));
  return entry->second;
}

// These tables are products, which grow faster than the files do.
void Merger::check_room(const ThreadProfile& part, const CallTree& tree) const {
  const auto is_new = [&](const Counter& counter) {
    return std::none_of(profile_.counters.begin(), profile_.counters.end(),
                        [&](const Counter& known) { return known.name == counter.name; });
  };
  const size_t counters = profile_.counters.size() + std::ranges::count_if(part.process.counters, is_new);
  if (counters > report::kMaxRunCounters)
    throw InputError(fmt::format("the run has more counters than the limit of {}", report::kMaxRunCounters));
  size_t open_names = 0;
  for (const Index function : part.thread.open) open_names += profile_.functions[function].name.size();
  memory_.spend(2 * open_names);
  const size_t rows = tree_.size() + tree.nodes.size() + profile_.functions.size();
  memory_.require(rows * counters * sizeof(int64_t) + ranks_.size() * profile_.functions.size() * sizeof(CallCosts));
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

void Merger::add_counters(ThreadProfile& part, CallTree& tree) {
  for (size_t own = 0; own < part.process.counters.size(); ++own) {
    const Counter& counter = part.process.counters[own];
    const Index which = counter_named(counter.name);
    Counter& merged = profile_.counters[which];
    // A thread without calls has no values to lack.
    const bool has_values = counter.available && part.counters[own];
    merged.available &= has_values || (counter.available && part.thread.calls == 0);
    merged.multiplexed |= counter.multiplexed;
    if (merged.reason.empty()) merged.reason = counter.reason;
    threads_with_counter_[which] += part.thread.calls > 0;
    tree.counters.resize(profile_.counters.size());
    if (has_values) tree.counters[which] = std::move(part.counters[own]->choose(options_.raw));
  }
  for (auto& column : tree.counters) column.resize(tree.nodes.size());
}

// A sum with a part missing would pass for the whole.
void Merger::note_unrecorded(const ThreadProfile& part) {
  for (const MetricDefinition& metric : metric_table()) {
    if (!metric.is_recorded() || metric.in_every_report || (metric.source == Source::kHeap && !part.heap)) continue;
    if (std::ranges::count(part.optional_metrics, metric.key) == 0) profile_.unrecorded.insert(metric.key);
  }
}

void Merger::add_ticks(const ThreadProfile& part) {
  for (const Tick& tick : part.ticks) {
    const auto [entry, added] = ticks_.try_emplace(tick.tag, tick);
    Tick& sum = entry->second;
    if (!added)
      sum = {tick.tag,
             sum.count + tick.count,
             sum.total_ns + tick.total_ns,
             std::min(sum.min_ns, tick.min_ns),
             std::max(sum.max_ns, tick.max_ns),
             sum.has_min && tick.has_min,
             sum.has_max && tick.has_max};
  }
}

void Merger::add_to_rank(const Process& process, const CallTree& tree) {
  if (!process.rank) return;
  Rank& rank = ranks_[*process.rank];
  rank.number = *process.rank;
  rank.host = process.host;
  const std::vector<Costs> sums = costs_by_function(tree, profile_.functions.size());
  rank.functions.resize(sums.size());
  for (size_t function = 0; function < sums.size(); ++function) rank.functions[function] += sums[function];

  while (is_plumbing_.size() < sums.size())
    is_plumbing_.push_back(is_plumbing(profile_.functions[is_plumbing_.size()]));
  rank.plumbing_ns.resize(sums.size());
  std::vector<Index> owners;
  owners.reserve(tree.nodes.size());
  for (const auto& [parent, function, costs] : tree.nodes) {
    owners.push_back(!is_plumbing_[function] ? function : parent != kNone ? owners[parent] : kNone);
    if (owners.back() != function && owners.back() != kNone) rank.plumbing_ns[owners.back()] += costs.self_ns;
  }
}

void Merger::adapt_timeline(ThreadProfile& part, const std::vector<Index>& functions) const {
  Timeline& timeline = part.thread.timeline;
  if (!options_.timelines) timeline = {};
  if (TimelineKeeper keeper(timeline); options_.timelines && part.play_timeline) part.play_timeline(keeper);
  for (std::string& label : timeline.labels) label = report::bounded_name(std::move(label));
  for (Call& call : timeline.calls) {
    call.function = functions[call.function];
    call.dropped_ns = std::min(call.dropped_ns, call.end_ns - call.start_ns);
    if (options_.raw) call.overhead_ns = 0;
  }
  auto columns = std::exchange(timeline.counters, {});
  timeline.counters.resize(profile_.counters.size());
  for (size_t own = 0; own < columns.size(); ++own) {
    const Index which = counter_index(profile_, part.process.counters[own].name);
    if (which != kNone) timeline.counters[which] = std::move(columns[own]);
  }
}

void Merger::finish_functions() {
  for (Function& function : profile_.functions) sort_latency(function);
  sum_functions(profile_);
  mark_allocating_for_callers(profile_);
  const double hook = hook_ns(profile_);
  for (Function& function : profile_.functions) {
    function.too_short =
        !function.unhooked && function.costs.calls > 0 &&
        static_cast<double>(function.costs.total_ns) < hook * static_cast<double>(function.costs.calls);
  }
}

void Merger::warn_of_gaps() {
  int64_t missing = 0;
  for (const auto& [id, image] : images_)
    missing += std::clamp<int64_t>(profile_.processes[image.process].threads - image.threads, 0, INT32_MAX);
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
  profile_.chosen_processes = !options_.process.empty();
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
  profile_.unwound = frames_.take();
  profile_.heap = heap_.take();
  times_.finish(profile_);
  for (auto& [tag, tick] : ticks_) profile_.ticks.push_back(std::move(tick));
  for (auto& [number, rank] : ranks_) {
    rank.functions.resize(profile_.functions.size());
    rank.plumbing_ns.resize(profile_.functions.size());
    profile_.ranks.push_back(std::move(rank));
  }
  finish_functions();
  warn_of_gaps();
  return std::move(profile_);
}

}  // namespace hperf::input
