#include "collector/input/timeline_cut.h"

#include <algorithm>
#include <cmath>

namespace hperf::input {
namespace {

int64_t part_after(int64_t amount, int64_t start_ns, int64_t end_ns, int64_t moment_ns) {
  return std::llround(double(amount) * double(end_ns - moment_ns) / double(end_ns - start_ns));
}

// Gives each call's new index, or kNone.
std::vector<Index> cut_calls(Timeline& timeline, int64_t moment_ns) {
  std::vector<Index> places(timeline.calls.size(), kNone);
  Index kept = 0;
  for (size_t at = 0; at < places.size(); ++at) {
    Call call = timeline.calls[at];
    const bool began_before = call.start_ns < moment_ns;
    if (began_before && call.end_ns <= moment_ns) continue;
    if (call.parent != kNone) call.parent = places[call.parent];
    if (began_before) {
      call.overhead_ns = part_after(call.overhead_ns, call.start_ns, call.end_ns, moment_ns);
      call.dropped_ns = call.dropped_ns != 0 ? Call::kUnknown : 0;
      call.start_ns = moment_ns;
      call.inherited = true;
    }
    for (auto& column : timeline.counters) {
      if (!column.empty()) column[kept] = began_before ? std::nullopt : column[at];
    }
    timeline.calls[kept] = call;
    places[at] = kept++;
  }
  timeline.calls.resize(kept);
  for (auto& column : timeline.counters) column.resize(column.empty() ? 0 : kept);
  return places;
}

}  // namespace

void cut_timeline(Thread& thread) {
  Timeline& timeline = thread.timeline;
  const int64_t moment_ns = thread.start_ns;
  const std::vector<Index> places = cut_calls(timeline, moment_ns);
  std::erase_if(timeline.heap_events, [&](const HeapEvent& event) { return event.time_ns < moment_ns; });
  for (HeapEvent& event : timeline.heap_events) event.call = event.call != kNone ? places[event.call] : kNone;
  std::erase_if(timeline.samples, [&](const SampleEvent& event) { return event.time_ns < moment_ns; });
  std::erase_if(timeline.waits, [&](const WaitEvent& event) { return event.end_ns <= moment_ns; });
  for (WaitEvent& event : timeline.waits) {
    if (event.start_ns >= moment_ns) continue;
    event.off_cpu_ns = part_after(event.off_cpu_ns, event.start_ns, event.end_ns, moment_ns);
    event.start_ns = moment_ns;
  }

  thread.events = 2 * std::ssize(timeline.calls) + std::ssize(timeline.heap_events);
  const int64_t new_events = thread.events - 2 * std::ranges::count_if(timeline.calls, &Call::inherited);
  thread.dropped_events = std::max<int64_t>(0, thread.dropped_events - new_events);
}

}  // namespace hperf::input
