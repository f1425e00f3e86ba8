// Puts a thread's events in order, as enters and leaves that nest. See agent/format/events.h.
#pragma once

#include <cstdint>
#include <vector>

#include "collector/totals/call_totals.h"

namespace hperf::totals {

// In the order of time, events come from pages all over the memory.
inline constexpr size_t kEventsToPrefetch = 24;

// Bit-fields, so that it is put together in a register.
struct Step {
  enum class Kind : uint8_t { kAlloc, kFree, kEnter, kLeave, kEnterOpen, kLeaveOpen };

  uint64_t index : 32;  // in CapturedThread::events or, for the last two kinds, in CallTotals::open
  Kind kind : 8;
};

struct EventOrder {
  LargeVector<Step> steps;
  std::vector<Index> function_of_callee;  // in the FunctionTable, or kNone
  int64_t dropped = 0;
  bool has_every_call = true;
};

EventOrder order_events(const NamedImage& image, const capture::CapturedThread& thread, const CallTotals& totals,
                        const FunctionTable& functions);

}  // namespace hperf::totals
