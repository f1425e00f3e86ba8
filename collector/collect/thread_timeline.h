// Puts a thread's events in order, as enters and leaves that nest. See agent/format/events.h.
#pragma once

#include <cstdint>
#include <vector>

#include "collector/collect/call_totals.h"

namespace hperf {

struct Step {
  enum class Kind : uint8_t { kHeap, kEnter, kLeave, kEnterOpen, kLeaveOpen };

  uint32_t index;  // in CapturedThread::events or, for the last two kinds, in CallTotals::open
  Kind kind;
};

struct ThreadTimeline {
  std::vector<Step> steps;
  std::vector<uint32_t> function_of_callee;  // in the FunctionTable, or kNoIndex
  int64_t dropped = 0;
  bool has_every_call = true;
};

ThreadTimeline order_events(const Image& image, const CapturedThread& thread, const CallTotals& totals,
                            const FunctionTable& functions);

}  // namespace hperf
