// What the wrappers of blocking calls tell the agent. Once inlined, the templates see the frame that called the
// wrapper. None of it changes errno, allocates from the program's heap or takes a lock of libc's.
#pragma once

#include <unwind.h>

#include "agent/recording/recording_clock.h"
#include "agent/waits/held_locks.h"
#include "agent/waits/releases.h"
#include "agent/waits/thread_waits.h"

namespace hperf::agent {

void begin_wait(const BlockingCall& call, const Registers& caller);
void end_wait(WaitOutcome outcome, const Registers& caller);
void note_release(const void* object, const Registers& caller);
uint32_t module_of_caller(uintptr_t return_address);

// For a signal handler of the program: while it runs, the thread does not wait.
format::OpenWait suspend_wait(const ucontext_t& interrupted);
void resume_wait(const format::OpenWait& wait);

// The unwinder calls this for each wrapper's frame that cancellation removes. It needs no C++ runtime, and unlike a
// cleanup handler it leaves nothing in the thread's state.
extern "C" _Unwind_Reason_Code hperf_end_unwound_wait(int, _Unwind_Action actions, uint64_t, _Unwind_Exception*,
                                                      _Unwind_Context*);

[[gnu::always_inline]] inline void end_wait_if_unwound() {
  asm volatile(".cfi_personality 0x1b, hperf_end_unwound_wait");
}

// For a call that is likely to block. `outcome(result)` tells how it went.
template <class Call, class Outcome>
[[gnu::always_inline]] inline auto wait_in(const BlockingCall& blocking, Call call, Outcome outcome) {
  if (!g_epoch.records_waits || is_inside_agent()) return call();
  const Registers caller = caller_registers();
  begin_wait(blocking, caller);
  end_wait_if_unwound();
  const auto result = call();
  end_wait(outcome(result), caller);
  return result;
}

template <class Call>
[[gnu::always_inline]] inline auto wait_in(const BlockingCall& blocking, Call call) {
  return wait_in(blocking, call, [](auto) { return WaitOutcome::kGranted; });
}

// For I/O that seldom blocks: its stack is taken only afterwards, if it did.
template <class Call>
[[gnu::always_inline]] inline auto time_io(int descriptor, Call call) {
  format::ThreadWaits* own = own_waits();
  if (own == nullptr || is_inside_agent() || own->open.start != 0) [[unlikely]]
    return call();
  const Registers caller = caller_registers();
  own->open = {.kind = format::WaitKind::kIo,
               .caller = format::code_address(module_of_caller(caller.ip), caller.ip),
               .descriptor = descriptor,
               .sp = caller.sp};
  const format::Ticks start = g_clock.now();
  store_release(own->open.start, start);
  end_wait_if_unwound();
  const auto result = call();
  // A signal handler may have suspended the wait, or forked.
  if (g_clock.now() - start < g_clock.ticks_in_microseconds(kShortestCheckedMicroseconds) && own == own_waits())
      [[likely]] {
    store_release(own->open.start, 0);
  } else {
    end_wait(WaitOutcome::kGranted, caller);
  }
  return result;
}

// Before the object is unlocked or signalled, so that a waiter that wakes at once finds the word.
[[gnu::always_inline]] inline void before_release(const void* object) {
  if (may_have_waiters(reinterpret_cast<uintptr_t>(object))) [[unlikely]]
    note_release(object, caller_registers());
}

}  // namespace hperf::agent
