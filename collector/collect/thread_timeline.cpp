#include "collector/collect/thread_timeline.h"

#include <algorithm>
#include <bit>

namespace hperf {
namespace {

using format::Event;
using format::Ticks;

struct Numbered {
  uint64_t serial;
  uint32_t index;
};

// A radix sort: std::sort would take a quarter of the time of a whole collection.
LargeVector<Numbered> sort_by_serial(const LargeVector<Event>& events) {
  LargeVector<Numbered> order(events.size());
  uint64_t used_bits = 0;
  for (uint32_t index = 0; index < order.size(); ++index) {
    order[index] = {serial_of(events[index]), index};
    used_bits |= order[index].serial;
  }
  const auto is_earlier = [](const Numbered& a, const Numbered& b) { return a.serial < b.serial; };
  if (std::is_sorted(order.begin(), order.end(), is_earlier)) return order;
  const int digit_bits = order.size() < 1000 ? 6 : 11;
  LargeVector<Numbered> spare(order.size());
  for (int shift = 0; (used_bits >> shift) != 0; shift += digit_bits) {
    std::vector<uint32_t> next((size_t{1} << digit_bits) + 1);
    const auto digit = [&](const Numbered& event) { return (event.serial >> shift) & (next.size() - 2); };
    for (const Numbered& event : order) ++next[digit(event) + 1];
    for (size_t value = 1; value < next.size(); ++value) next[value] += next[value - 1];
    for (const Numbered& event : order) spare[next[digit(event)]++] = event;
    order.swap(spare);
  }
  return order;
}

struct Enclosing {
  Step enter;
  Ticks start;
  Ticks end;
};

}  // namespace

// Goes backwards in time, so that each call is met before what it holds.
ThreadTimeline order_events(const Image& image, const CapturedThread& thread, const CallTotals& totals,
                            const FunctionTable& functions) {
  ThreadTimeline timeline;
  for (const Callee callee : thread.callees) {
    timeline.function_of_callee.push_back(functions.find(image.function_of(callee)));
  }
  LargeVector<Step>& steps = timeline.steps;
  steps.reserve(2 * (thread.events.size() + totals.open.size()));
  std::vector<Enclosing> stack;
  const auto unwind_to = [&](size_t depth) {
    for (; stack.size() > depth; stack.pop_back()) steps.push_back(stack.back().enter);
  };
  int64_t calls = 0;
  int64_t heap_events = 0;
  for (uint32_t depth = 0; depth < totals.open.size(); ++depth) {
    steps.push_back({depth, Step::Kind::kLeaveOpen});
    stack.push_back({{depth, Step::Kind::kEnterOpen}, totals.open[depth].start, thread.end});
    calls += totals.open[depth].inherited ? 0 : 1;
  }

  const LargeVector<Numbered> order = sort_by_serial(thread.events);
  for (auto next = order.rbegin(); next != order.rend(); ++next) {
    if (size_t(order.rend() - next) > kEventsToPrefetch) {
      __builtin_prefetch(&thread.events[next[kEventsToPrefetch].index]);
    }
    const Event& event = thread.events[next->index];
    const bool is_call = event.kind == format::EventKind::kCall;
    const Ticks start = is_call ? event.call.start : event.heap.time;
    const Ticks end = is_call ? start + event.call.duration : start;
    unwind_to(event.depth);
    if (stack.size() < event.depth) continue;
    if (!stack.empty() && (start < stack.back().start || end > stack.back().end)) continue;
    if (!is_call) {
      steps.push_back({next->index, Step::Kind::kHeap});
      ++heap_events;
    } else if (event.function != kNoIndex && timeline.function_of_callee[event.function] != kNoIndex) {
      steps.push_back({next->index, Step::Kind::kLeave});
      stack.push_back({{next->index, Step::Kind::kEnter}, start, end});
      calls += (event.flags & format::kInherited) != 0 ? 0 : 1;
    }
  }
  unwind_to(0);
  std::reverse(steps.begin(), steps.end());

  int64_t heap_operations = bounded(thread.record.frees);
  for (const CapturedSite& site : thread.sites) heap_operations = add_figures(heap_operations, site.allocs);
  const int64_t missing_calls = std::max<int64_t>(0, totals.calls - calls);
  const int64_t missing_heap_events = std::max<int64_t>(0, heap_operations - heap_events);
  timeline.has_every_call = missing_calls == 0;
  // A hook counts first and stores the event next. The process's end, a fault or a cancellation may come between.
  const bool cut_short = missing_calls + missing_heap_events == 1 && thread.record.timeline_was_full == 0;
  timeline.dropped = cut_short ? 0 : 2 * missing_calls + missing_heap_events;
  return timeline;
}

}  // namespace hperf
