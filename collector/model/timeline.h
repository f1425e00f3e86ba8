#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collector/model/call_tree.h"

namespace hperf {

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

  int64_t duration_ns() const { return end_ns - start_ns > overhead_ns ? end_ns - start_ns - overhead_ns : 0; }
};

struct HeapEvent {
  int64_t time_ns = 0;
  uint64_t address = 0;
  int64_t size = 0;    // 0 for a free.
  Index call = kNone;  // The innermost open call.
  bool is_free = false;
};

struct Timeline {
  std::vector<Call> calls;  // In the order entered, so a call's descendants follow it directly.
  std::vector<HeapEvent> heap_events;
  std::vector<std::string> labels;
  int64_t omitted_calls = 0;  // Recorded, but given up by LoadOptions::trim_threads.
  // [index in Profile::counters][call]: growth over the call, callees and hooks included. A column may be empty.
  std::vector<std::vector<std::optional<int64_t>>> counters;
};

}  // namespace hperf
