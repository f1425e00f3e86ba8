#pragma once

#include <span>

#include "collector/model/timeline.h"
#include "collector/totals/event_order.h"

namespace hperf::totals {

// Follows the steps, and converts their ticks. `open` is CallTotals::open.
void play_steps(const capture::Capture& capture, const capture::CapturedThread& thread, std::span<const OpenFrame> open,
                const EventOrder& order, TimelineSink& sink);

}  // namespace hperf::totals
