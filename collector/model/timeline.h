#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "collector/model/heap.h"
#include "collector/model/index.h"
#include "collector/model/waits.h"

namespace hperf {
inline namespace model {

// Times in the model are nanoseconds since 1970, as measured.
struct Call {
  static constexpr int64_t kUnknown = -1;

  int64_t start_ns = 0;
  int64_t end_ns = 0;
  int64_t overhead_ns = 0;  // The profiler's share; 0 in a raw profile.
  int64_t dropped_ns = 0;   // Time in direct callees that the timeline leaves out, or kUnknown.
  Index function = kNone;
  Index parent = kNone;  // In Timeline::calls.
  Index label = kNone;   // In Timeline::labels.
  int32_t depth = 0;
  bool unfinished = false;
  bool inherited = false;
  bool overhead_known = true;

  int64_t duration_ns() const { return end_ns - start_ns > overhead_ns ? end_ns - start_ns - overhead_ns : 0; }
};

struct HeapEvent {
  int64_t time_ns = 0;
  uint64_t address = 0;
  int64_t size = 0;    // 0 for a free.
  Index call = kNone;  // The innermost open call.
  bool is_free = false;
};

struct SampleEvent {
  int64_t time_ns = 0;
  Index sample = kNone;  // Its stack, in the profile's samples.
};

// A wait or, with no `wait`, a stretch in which the thread was off the CPU for `off_cpu_ns`, at moments not known.
struct WaitEvent {
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  int64_t off_cpu_ns = 0;
  WaitKind kind = WaitKind::kOther;
  Index wait = kNone;
  Index cause = kNone;       // The frame of the chief one.
  int64_t cause_thread = 0;  // Its id, or 0.
};

struct Timeline {
  std::vector<SampleEvent> samples;  // In order. Of a long run, a random choice.
  std::vector<WaitEvent> waits;      // In order. Past the budget, the longest.
  std::vector<Call> calls;           // In the order entered, so a call's descendants follow it directly.
  std::vector<HeapEvent> heap_events;
  std::vector<SiteStep> site_steps;  // In no order. Unlike events, they hold the allocations of a long run.
  std::vector<std::string> labels;
  int64_t omitted_calls = 0;  // Recorded, but given up by LoadOptions::trim_threads.
  // [counter][call]: growth over the call, callees and hooks included. A column may be empty.
  std::vector<std::vector<std::optional<int64_t>>> counters;
};

// Takes a thread's events in the order in which they happened. They are passed on one at a time, because a recording's
// may be too many to hold twice.
class TimelineSink {
 public:
  virtual ~TimelineSink() = default;

  // The call has its start, function and `inherited` so far. `label` may be null.
  virtual void enter(const Call& call, const std::string* label) = 0;
  // Of the innermost open call. `counters` is empty for one that was open at the thread's end.
  virtual void leave(const Call& call, std::span<const std::optional<int64_t>> counters) = 0;
  virtual void heap_event(const HeapEvent& event) = 0;
};

// Keeps the events, and links each to the call around it.
class TimelineKeeper final : public TimelineSink {
 public:
  explicit TimelineKeeper(Timeline& timeline) : timeline_(timeline) {}

  void enter(const Call& call, const std::string* label) override;
  void leave(const Call& call, std::span<const std::optional<int64_t>> counters) override;
  void heap_event(const HeapEvent& event) override;

 private:
  Timeline& timeline_;
  Index open_ = kNone;
};

}  // namespace model
}  // namespace hperf
