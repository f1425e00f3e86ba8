#include "collector/totals/event_order.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "agent/format/hook_sites.h"

namespace hperf::totals {
namespace {

struct Numbered {
  uint64_t serial;
  uint32_t index;
};

// A radix sort: std::sort would take a quarter of the time of a whole collection.
LargeVector<Numbered> sort_by_serial(const LargeVector<format::Event>& events) {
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
  std::optional<Step> enter;  // none for a call that is not shown
  format::Ticks start;
  format::Ticks end;
  bool is_dropped_if_empty = false;
};

// The tiny calls that a function made before it lost its hooks would fill the timeline, and look like all of its calls.
bool is_tiny_and_unhooked(const NamedImage& image, capture::Callee callee, const format::Event& event) {
  constexpr double kMostHookCosts = 3;  // in real code, over the calibrated cost
  const double ticks = double(event.call.duration) - kMostHookCosts * capture::overhead_ticks(event.call.overhead);
  return image.unhooked[image.function_of(callee)] && image.capture.time.ns(ticks) < format::kTinyCallNs;
}

}  // namespace

// Goes backwards in time, so that each call is met before what it holds.
EventOrder order_events(const NamedImage& image, const capture::CapturedThread& thread, const CallTotals& totals,
                        const FunctionTable& functions) {
  EventOrder result;
  for (const capture::Callee callee : thread.callees) {
    result.function_of_callee.push_back(Index(functions.find(image.function_of(callee))));
  }
  LargeVector<Step>& steps = result.steps;
  steps.reserve(2 * (thread.events.size() + totals.open.size()));
  std::vector<Enclosing> stack;
  int64_t calls = 0;
  const auto unwind_to = [&](size_t depth) {
    for (; stack.size() > depth; stack.pop_back()) {
      const Enclosing& call = stack.back();
      if (!call.enter) continue;
      if (call.is_dropped_if_empty && steps.back().kind == Step::Kind::kLeave) {
        steps.pop_back();
        --calls;
      } else {
        steps.push_back(*call.enter);
      }
    }
  };
  int64_t heap_events = 0;
  for (uint32_t depth = 0; depth < totals.open.size(); ++depth) {
    steps.push_back({depth, Step::Kind::kLeaveOpen});
    stack.push_back({Step{depth, Step::Kind::kEnterOpen}, totals.open[depth].start, thread.end});
    calls += totals.open[depth].inherited ? 0 : 1;
  }

  // An event whose caller was not kept is left out too.
  const auto nests = [&](const format::Event& event, format::Ticks start, format::Ticks end) {
    return stack.size() == event.depth && (stack.empty() || (start >= stack.back().start && end <= stack.back().end));
  };
  const auto add_call = [&](const format::Event& event, uint32_t index) {
    const format::Ticks end = event.call.start + event.call.duration;
    if (!nests(event, event.call.start, end)) return;
    if ((event.flags & format::kLostHooks) != 0) return stack.push_back({std::nullopt, event.call.start, end});
    if (event.function == kNoIndex || result.function_of_callee[event.function] == kNone) return;
    steps.push_back({index, Step::Kind::kLeave});
    const bool is_counted = (event.flags & format::kInherited) == 0;
    stack.push_back({Step{index, Step::Kind::kEnter}, event.call.start, end,
                     is_counted && is_tiny_and_unhooked(image, thread.callees[event.function], event)});
    calls += is_counted ? 1 : 0;
  };
  const auto add_heap_event = [&](const format::Event& event, Step step) {
    if (!nests(event, event.heap.time, event.heap.time)) return;
    steps.push_back(step);
    ++heap_events;
  };

  const LargeVector<Numbered> order = sort_by_serial(thread.events);
  for (auto next = order.rbegin(); next != order.rend(); ++next) {
    if (size_t(order.rend() - next) > kEventsToPrefetch) {
      __builtin_prefetch(&thread.events[next[kEventsToPrefetch].index]);
    }
    const format::Event& event = thread.events[next->index];
    unwind_to(event.depth);
    switch (event.kind) {
      case format::EventKind::kCall: add_call(event, next->index); break;
      case format::EventKind::kAlloc: add_heap_event(event, {next->index, Step::Kind::kAlloc}); break;
      case format::EventKind::kFree: add_heap_event(event, {next->index, Step::Kind::kFree}); break;
      case format::EventKind::kWait:
      case format::EventKind::kLabel: break;  // the capture holds these apart
    }
  }
  unwind_to(0);
  std::reverse(steps.begin(), steps.end());

  int64_t heap_operations = capture::bounded(thread.record.frees);
  for (const capture::CapturedSite& site : thread.sites)
    heap_operations = capture::add_figures(heap_operations, site.costs.allocs);
  const int64_t missing_calls = std::max<int64_t>(0, totals.calls - calls);
  const int64_t missing_heap_events = std::max<int64_t>(0, heap_operations - heap_events);
  result.has_every_call = missing_calls == 0;
  // A hook counts first and stores the event next. The process's end, a fault or a cancellation may come between.
  const bool cut_short = missing_calls + missing_heap_events == 1 && thread.record.timeline_was_full == 0;
  result.dropped = cut_short ? 0 : 2 * missing_calls + missing_heap_events;
  return result;
}

}  // namespace hperf::totals
