// Lists the places from which functions are called. Only slow paths look, so a place is found if it makes the first
// call on some path, or a call that reaches the timeline.
#pragma once

#include "agent/calls/shadow_frame.h"

namespace hperf::agent {

class CallPlaces {
 public:
  void clear() { seen_.clear(); }

  // For a slow frame whose code is still on the machine's stack.
  [[gnu::always_inline]] void note(const ShadowFrame& frame) {
    const bool is_inlined = frame.limit == (&frame)[-1].limit;
    const uintptr_t return_address = is_inlined ? frame.site : frame.call_site;
    const uint64_t id = mix(frame.function->address, return_address << 16);
    if (!seen_.find(id)) [[unlikely]]
      add(id, frame, return_address, is_inlined);
  }

 private:
  void add(uint64_t id, const ShadowFrame& frame, uintptr_t return_address, bool is_inlined);

  IdMap<bool> seen_;
};

}  // namespace hperf::agent
