#include "agent/waits/release_places.h"

#include <algorithm>

#include "agent/base/own_mappings.h"
#include "agent/platform/call_target.h"
#include "agent/recording/modules.h"
#include "agent/stacks/code_places.h"

namespace hperf::agent {
namespace {

format::Ref with_frame_within(format::Ref outer, uintptr_t return_address) {
  const format::CodePlace& place = *record_at<format::CodePlace>(outer);
  format::CodeAddress frames[format::kMaxCodePlaceFrames + 1] = {locate(return_address)};
  std::copy_n(place.frames, place.frame_count, frames + 1);
  return code_place_of({frames, place.frame_count + 1});
}

}  // namespace

void ReleasePlaces::start(StackCapture& capture) {
  capture_ = &capture;
  clear();
}

void ReleasePlaces::clear() {
  cache_.clear();
  after_tail_call_.clear();
}

format::Ref ReleasePlaces::find(const Registers& caller, const format::HeldLock* held) {
  const format::Ref place =
      capture_->find_innermost(cache_, caller, format::kMaxCodePlaceFrames,
                               [](const CapturedStack& stack) { return code_place_of(stack.frames); });
  if (place == 0 || held == nullptr || held->sp >= caller.sp) return place;

  // The frame that took the lock is gone. Either it has returned, or the unlock was its tail call.
  const uint64_t id = mix(mix(g_epoch.value, place), held->caller);
  if (const format::Ref known = after_tail_call_.find(id)) return known;
  const bool is_direct = is_agent_code(function_called_before(caller.ip, is_within_module));
  const format::Ref blamed = is_direct ? place : with_frame_within(place, held->caller);
  if (blamed != 0) after_tail_call_.put(id, blamed);
  return blamed;
}

}  // namespace hperf::agent
