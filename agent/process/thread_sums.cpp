#include "agent/process/thread_sums.h"

#include <algorithm>
#include <cstring>
#include <span>

#include "agent/calls/context_tree.h"
#include "agent/heap/site_history.h"
#include "agent/recording/free_records.h"

namespace hperf::agent {
namespace {

using format::Function;
using format::Node;
using format::Ref;
using format::Site;
using format::Thread;

// Threads of any further names share one sum, which has none.
constexpr uint32_t kMaxNames = 32;
// In Site::thread, where it matches no thread.
constexpr Ref kKept = 0, kSummed = UINT32_MAX;

// The hooks are done with an ended thread's private fields, so these hold the work's state.
Node*& next_to_add(Node& node) { return node.first_child; }

void add_buckets(std::span<format::LatencyBucket> sum, const format::LatencyBucket* source) {
  for (format::LatencyBucket& bucket : sum) {
    bucket.calls += source->calls;
    bucket.overhead += source++->overhead;
  }
}

void add_extra(format::NodeExtra& sum, const format::NodeExtra& source, uint64_t untimed_in_store) {
  sum.spilled += source.spilled;
  sum.spilled_overhead += source.spilled_overhead;
  sum.flat_self += source.flat_self;
  sum.flat_self_overhead += source.flat_self_overhead;
  sum.flat_total_overhead += source.flat_total_overhead;
  sum.untimed_calls += source.untimed_calls - std::min(source.untimed_calls, untimed_in_store);
  sum.timed_samples += source.timed_samples;
  sum.sample_ticks += source.sample_ticks;
  sum.total_change += source.total_change;
  sum.total_overhead_change += source.total_overhead_change;
  sum.waiting += source.waiting;
  sum.waiting_in_agent += source.waiting_in_agent;
  for (size_t index = 0; index < format::kMaxCounters; ++index) sum.counters[index] += source.counters[index];
}

void free_site_if_summed(const Site& site, Ref ref) {
  if (site.thread != kSummed) return;
  free_record(site.other_sizes, sizeof(format::SizeCounts));
  free_record(ref, sizeof site + frames_of(site).size_bytes());
}

}  // namespace

uint64_t ThreadSums::function_id(const Thread& sum, const Function& function) {
  return id_within(sum, kFunctionKind, mix(mix(0, function.address), function.scope_name));
}

Thread* ThreadSums::sum_for(const Thread& source) {
  std::string_view name(source.name, strnlen(source.name, sizeof source.name));
  if (name_count_ >= kMaxNames && made_.find(hash_text(name, mix(0, kThreadKind))) == 0) name = "";
  const Ref sum = find_or_make<Thread>(hash_text(name, mix(0, kThreadKind)), 0, [&](Placed<Thread> made) {
    std::copy(name.begin(), name.end(), made->name);
    made->tid = source.tid;
    made->start = source.start;
    made->fold_round = round_;
    made->timeline_was_full = 1;
    made.publish(sums_);
    ++name_count_;
  });
  return sum != 0 ? record_at<Thread>(sum) : nullptr;
}

bool ThreadSums::add(Thread& source) {
  Thread* sum = sum_for(source);
  if (sum == nullptr) return false;
  sum->folded_threads += std::max(source.folded_threads, 1U);
  sum->start = std::min(sum->start, source.start);
  sum->end = std::max({sum->end, source.start, source.end});
  sum->frees += source.frees;
  sum->unknown_frees += source.unknown_frees;
  sum->counters_multiplexed |= source.counters_multiplexed;
  for (size_t index = 0; index < format::kMaxCounters; ++index) {
    if (source.counter_errors[index] != 0) sum->counter_errors[index] = source.counter_errors[index];
  }
  bool whole = true;
  for_each_record<Function>(source.functions,
                            [&](Function& function, Ref) { whole &= add_function(*sum, function) != 0; });
  whole = whole && add_nodes(*sum, source) && add_time(*sum, source);
  for_each_record<Site>(source.sites, [&](Site& site, Ref ref) { whole = whole && add_site(*sum, ref, site.node); });
  for_each_record<format::KeptSite>(
      source.kept_sites, [&](format::KeptSite& kept, Ref) { whole = whole && add_site(*sum, kept.site, kept.node); });
  return whole;
}

Ref ThreadSums::add_function(Thread& sum, const Function& source) {
  const Ref ref = find_or_make<Function>(function_id(sum, source), 0, [&](Placed<Function> made) {
    made->scope_name = source.scope_name;
    made->address = source.address;
    made->site = source.site;
    made.publish(sum.functions);
  });
  if (ref == 0) return 0;
  Function& function = *record_at<Function>(ref);
  add_buckets(function.short_buckets, source.short_buckets);
  for (size_t index = 0; index < format::kLongRows; ++index) {
    if (source.long_rows[index] == 0) continue;
    Ref& row = function.long_rows[index];
    if (row == 0 && (row = arena_.place<format::LatencyRow>().ref) == 0) return 0;
    add_buckets(record_at<format::LatencyRow>(row)->buckets,
                record_at<format::LatencyRow>(source.long_rows[index])->buckets);
  }
  return ref;
}

bool ThreadSums::add_nodes(Thread& sum, const Thread& source) {
  Node* oldest = nullptr;  // parents must come first
  for_each_record<Node>(source.nodes, [&](Node& node, Ref) {
    next_to_add(node) = oldest;
    oldest = &node;
  });
  for (Node* node = oldest; node != nullptr; node = next_to_add(*node)) {
    if (!add_node(sum, *node)) return false;
  }
  return true;
}

bool ThreadSums::add_node(Thread& sum, Node& source) {
  const Ref parent = sum_of_node(source.parent);
  const Ref function = made_.find(function_id(sum, function_of(source)));
  const uint8_t kind = source.flags & (format::kExcluded | format::kFlat | format::kFolded);
  const format::NodeExtra* extra = source.extra != 0 ? record_at<format::NodeExtra>(source.extra) : nullptr;
  const Ref folded_into = extra != nullptr ? sum_of_node(extra->folded_into) : 0;
  const Ref flat_caller = extra != nullptr && extra->flat_caller != 0
                              ? made_.find(function_id(sum, *record_at<Function>(extra->flat_caller)))
                              : 0;
  const uint64_t id =
      id_within(sum, kNodeKind, mix(mix(mix(mix(0, parent), function), kind), folded_into | flat_caller));
  source.key = find_or_make<Node>(id, 0, [&](Placed<Node> made) {
    made->parent = parent;
    made->function = function;
    made->depth = source.depth;
    made->flags = kind;
    made->min = UINT64_MAX;
    made.publish(sum.nodes);
  });
  if (source.key == 0) return false;

  Node& node = *record_at<Node>(static_cast<Ref>(source.key));
  node.flags |= source.flags & format::kPartlyTimed;
  node.calls += source.calls;
  node.total += source.total;
  node.agent_time += source.agent_time;
  if (source.min != UINT64_MAX) {
    ContextTree::add_extremes(node, source.max, source.max_overhead);
    ContextTree::add_extremes(node, source.min, source.min_overhead);
  }
  if (const uint32_t slot = source.deferred.slot(); slot != 0) {
    const format::LatencyBucket call{1, source.deferred.overhead()};
    add_buckets({&function_of(node).short_buckets[slot - 1], 1}, &call);
  }
  if (extra == nullptr) return true;
  if (node.extra == 0 && (node.extra = arena_.place<format::NodeExtra>().ref) == 0) return false;
  format::NodeExtra& summed = *record_at<format::NodeExtra>(node.extra);
  summed.folded_into = folded_into;
  summed.flat_caller = flat_caller;
  add_extra(summed, *extra, source.exit_rule.untimed_calls_left());
  return true;
}

bool ThreadSums::add_site(Thread& sum, Ref source_ref, Ref source_node) {
  Site& source = *record_at<Site>(source_ref);
  const Ref node = sum_of_node(source_node);
  if (load_acquire(source.foreign_frees) + source.own_frees != source.allocs) {
    store_relaxed(source.thread, kKept);
    const auto kept = arena_.place<format::KeptSite>();
    if (!kept) return false;
    *kept.record = {.site = source_ref, .node = node};
    kept.publish(sum.kept_sites);
    return true;
  }

  source.thread = kSummed;
  const auto frames = frames_of(source);
  uint64_t stack = mix(mix(mix(0, node), source.truncated), source.is_mapping);
  for (const format::CodeAddress frame : frames) stack = mix(stack, frame);
  const Ref ref = find_or_make<Site>(id_within(sum, kSiteKind, stack), frames.size_bytes(), [&](Placed<Site> made) {
    made->first_size_class = source.first_size_class;
    made->node = node;
    made->thread = kSummed;
    made->frame_count = source.frame_count;
    made->truncated = source.truncated;
    made->is_mapping = source.is_mapping;
    std::copy(frames.begin(), frames.end(), reinterpret_cast<format::CodeAddress*>(made.record + 1));
    made.publish(sum.sites);
  });
  if (ref == 0) return false;

  Site& site = *record_at<Site>(ref);
  site.allocs += source.allocs;
  site.own_frees += source.allocs;
  site.alloc_bytes += source.alloc_bytes;
  site.temporaries += source.temporaries;
  const int64_t peak =
      load_relaxed(site.is_mapping != 0 ? header().memory.mapped_peak_bytes : header().heap.peak_bytes);
  site.own = {0, bytes_at_peak(site.own, peak) + bytes_at_peak(source.own, peak) + bytes_at_peak(source.foreign, peak),
              peak};
  return add_sizes(site, source);
}

bool ThreadSums::add_sizes(Site& sum, const Site& source) {
  format::SizeCounts sizes{};
  if (source.other_sizes != 0) sizes = *record_at<format::SizeCounts>(source.other_sizes);
  uint64_t in_first_class = source.allocs;
  for (const uint64_t blocks : sizes.blocks) in_first_class -= blocks;
  sizes.blocks[source.first_size_class] += in_first_class;
  for (uint32_t size_class = 0; size_class < format::kSizeClasses; ++size_class) {
    if (sizes.blocks[size_class] == 0 || size_class == sum.first_size_class) continue;
    if (sum.other_sizes == 0 && (sum.other_sizes = arena_.place<format::SizeCounts>().ref) == 0) return false;
    record_at<format::SizeCounts>(sum.other_sizes)->blocks[size_class] += sizes.blocks[size_class];
  }
  return true;
}

void free_thread(Ref thread_ref) {
  const Thread& thread = *record_at<Thread>(thread_ref);
  free_time_records(thread);
  SiteHistory::free_points(thread);
  for_each_record<Site>(thread.sites, free_site_if_summed);
  for_each_record<format::KeptSite>(thread.kept_sites, [](const format::KeptSite& kept, Ref ref) {
    free_site_if_summed(*record_at<Site>(kept.site), kept.site);
    free_record(ref, sizeof kept);
  });
  for_each_record<Node>(thread.nodes, [](const Node& node, Ref ref) {
    free_record(node.extra, sizeof(format::NodeExtra));
    free_record(ref, sizeof node);
  });
  for_each_record<Function>(thread.functions, [](const Function& function, Ref ref) {
    for (const Ref row : function.long_rows) free_record(row, sizeof(format::LatencyRow));
    free_record(ref, sizeof function);
  });
  free_record(thread_ref, sizeof thread);
}

}  // namespace hperf::agent
