// The hooks' quick way while the program has switched recording off: see kPendingFrame.
#pragma once

#include "agent/calls/thread_calls.h"

namespace hperf::agent {

[[gnu::always_inline]] inline PendingSite& pending_site_of(ThreadCalls& calls, uintptr_t site) {
  return calls.pending_sites[site * kOddFactor >> 56];
}

// False if the call needs the slow path.
[[gnu::always_inline]] inline bool push_known_pending(ThreadCalls& calls, const HookCall& call) {
  const PendingSite& known = pending_site_of(calls, call.site);
  const uintptr_t position = call.sp + known.frame_size;
  if (known.key != node_key(frame_key(call.function, pause_switches()), call.site) || position >= tls.top->limit ||
      !calls.stack.has_room_to_push(calls.tree.height()))
    return false;
  push_slow_frame(known.function, call.site, position | 1, call.call_site, kPendingFrame);
  return true;
}

[[gnu::always_inline]] inline bool pop_plain_pending(uintptr_t function, uintptr_t sp) {
  ShadowFrame* top = tls.top;
  if (top->key != 0 || top->flags != kPendingFrame || format::address_of(top->function->address) != function ||
      sp >= top->limit || top->waited != 0 || top[-1].has(kEndedFrame | kUnhookedFrame))
    return false;
  top[-1].overhead += top->overhead;
  tls.top = top - 1;
  return true;
}

}  // namespace hperf::agent
