#include "collector/page/budget.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace hperf::page {
namespace {

// The most items that a thread may keep, if what the short timelines do not need goes to the long ones.
template <typename Item>
size_t fair_share(const std::vector<Thread>& threads, std::vector<Item> Timeline::*items, size_t budget) {
  std::vector<size_t> sizes;
  sizes.reserve(threads.size());
  for (const Thread& thread : threads) sizes.push_back((thread.timeline.*items).size());
  std::sort(sizes.begin(), sizes.end());
  for (size_t at = 0; at < sizes.size(); ++at) {
    const size_t share = budget / (sizes.size() - at);
    if (sizes[at] > share) return share;
    budget -= sizes[at];
  }
  return SIZE_MAX;
}

// Those that last to the thread's end stay too. A caller is at least as long as its callees, ends no earlier and comes
// before them, so what stays still nests.
std::vector<Index> longest_calls(const std::vector<Call>& calls, size_t count) {
  std::vector<Index> chosen(calls.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  const int64_t end_ns = std::ranges::max(calls, {}, &Call::end_ns).end_ns;
  const auto rank = [&](Index call) {
    return std::tuple(calls[call].end_ns != end_ns, calls[call].start_ns - calls[call].end_ns, call);
  };
  std::nth_element(chosen.begin(), chosen.begin() + static_cast<ptrdiff_t>(count), chosen.end(),
                   [&](Index a, Index b) { return rank(a) < rank(b); });
  chosen.resize(count);
  std::sort(chosen.begin(), chosen.end());
  return chosen;
}

void thin(Timeline& timeline, size_t count) {
  if (timeline.calls.size() <= count) return;
  Timeline kept{.omitted_calls = timeline.omitted_calls + static_cast<int64_t>(timeline.calls.size() - count)};
  kept.labels = std::move(timeline.labels);
  kept.samples = std::move(timeline.samples);
  kept.waits = std::move(timeline.waits);
  kept.site_steps = std::move(timeline.site_steps);
  kept.calls.reserve(count);
  kept.counters.resize(timeline.counters.size());
  std::vector<Index> places(timeline.calls.size(), kNone);
  for (const Index index : longest_calls(timeline.calls, count)) {
    places[index] = static_cast<Index>(kept.calls.size());
    Call& call = kept.calls.emplace_back(timeline.calls[index]);
    if (call.parent != kNone) call.parent = places[call.parent];
    for (size_t which = 0; which < kept.counters.size(); ++which) {
      if (!timeline.counters[which].empty()) kept.counters[which].push_back(timeline.counters[which][index]);
    }
  }
  for (size_t index = 0; index < places.size(); ++index) {
    const Call& call = timeline.calls[index];
    if (places[index] != kNone || call.parent == kNone || places[call.parent] == kNone) continue;
    int64_t& dropped_ns = kept.calls[places[call.parent]].dropped_ns;
    if (dropped_ns != Call::kUnknown) dropped_ns += call.end_ns - call.start_ns;
  }
  timeline = std::move(kept);
}

void thin(std::vector<SampleEvent>& samples, size_t count) {
  if (samples.size() <= count) return;
  std::vector<SampleEvent> kept(count);
  for (size_t at = 0; at < count; ++at) kept[at] = samples[at * samples.size() / count];
  samples = std::move(kept);
}

void thin(std::vector<WaitEvent>& waits, size_t count) {
  if (waits.size() <= count) return;
  const auto end = waits.begin() + static_cast<ptrdiff_t>(count);
  std::ranges::nth_element(waits, end, std::greater(), &WaitEvent::off_cpu_ns);
  waits = {waits.begin(), end};
  std::ranges::sort(waits, {}, &WaitEvent::start_ns);
}

// Neighbours of one node join, in ever longer stretches, so that all sums are kept.
void thin(std::vector<SiteStep>& steps, size_t count) {
  if (steps.size() <= count) return;
  std::ranges::sort(steps, {}, [](const SiteStep& step) { return std::pair(step.node, step.start_ns); });
  for (size_t before = SIZE_MAX; steps.size() > count && steps.size() < before;) {
    before = steps.size();
    std::vector<SiteStep> joined;
    for (size_t at = 0; at < steps.size(); ++at) {
      SiteStep& step = joined.emplace_back(steps[at]);
      if (at + 1 == steps.size() || steps[at + 1].node != step.node) continue;
      const SiteStep& next = steps[++at];
      const auto sum = [](int64_t a, int64_t b) { return static_cast<int64_t>(uint64_t(a) + uint64_t(b)); };
      step = {step.start_ns,
              std::max(step.end_ns, next.end_ns),
              sum(step.allocs, next.allocs),
              sum(step.alloc_bytes, next.alloc_bytes),
              sum(step.growth_bytes, next.growth_bytes),
              std::max(next.excess_bytes, sum(step.excess_bytes, -next.growth_bytes)),
              step.node};
    }
    steps = std::move(joined);
  }
}

void drop_idlest_trees(std::vector<Thread>& threads, size_t budget) {
  std::vector<Thread*> busiest_first;
  busiest_first.reserve(threads.size());
  for (Thread& thread : threads) busiest_first.push_back(&thread);
  std::stable_sort(busiest_first.begin(), busiest_first.end(),
                   [](const Thread* a, const Thread* b) { return a->total_ns > b->total_ns; });
  for (Thread* thread : busiest_first) {
    if (thread->tree.nodes.size() <= budget) {
      budget -= thread->tree.nodes.size();
    } else {
      thread->tree = CallTree();
      thread->tree_omitted = true;
    }
  }
}

void bound_heap_events(std::vector<Thread>& threads, size_t budget) {
  size_t events = 0;
  for (const Thread& thread : threads) events += thread.timeline.heap_events.size();
  if (events <= budget) return;
  for (Thread& thread : threads) thread.timeline.heap_events = std::vector<HeapEvent>();
}

}  // namespace

void fit_threads(std::vector<Thread>& threads, const PageBudget& budget) {
  const size_t calls = fair_share(threads, &Timeline::calls, budget.calls);
  const size_t samples = fair_share(threads, &Timeline::samples, budget.samples);
  const size_t waits = fair_share(threads, &Timeline::waits, budget.waits);
  const size_t steps = fair_share(threads, &Timeline::site_steps, budget.site_steps);
  for (Thread& thread : threads) {
    thin(thread.timeline.site_steps, steps);
    thin(thread.timeline, calls);
    thin(thread.timeline.samples, samples);
    thin(thread.timeline.waits, waits);
  }
  drop_idlest_trees(threads, budget.thread_paths);
  bound_heap_events(threads, budget.heap_events);
}

void bound_threads(std::vector<Thread>& threads, const PageBudget& budget) {
  size_t calls = 0;
  size_t paths = 0;
  size_t moments = 0;
  bound_heap_events(threads, budget.heap_events);
  for (const Thread& thread : threads) {
    calls += thread.timeline.calls.size();
    paths += thread.tree.nodes.size();
    moments += thread.timeline.samples.size() + thread.timeline.waits.size();
  }
  if (calls > 2 * budget.calls || paths > 2 * budget.thread_paths || moments > 2 * (budget.samples + budget.waits))
    fit_threads(threads, budget);
}

}  // namespace hperf::page
