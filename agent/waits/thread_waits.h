// Records one thread's waits. All of it runs inside the agent, but for the two steps around a call that seldom waits.
//
// A thread has one open wait, which lies in its record for a snapshot to find. A signal handler of the program suspends
// it, so a jump or an exception out of the handler leaves none behind.
#pragma once

#include "agent/format/waits.h"
#include "agent/samples/cpu_accounts.h"
#include "agent/stacks/stack_tree.h"
#include "agent/waits/release_places.h"
#include "agent/waits/wait_objects.h"

namespace hperf::agent {

// What a wrapper knows of a call that may block.
struct BlockingCall {
  format::WaitKind kind;
  const void* object = nullptr;  // the lock or condition
  bool has_time_limit = false;
  const void* released = nullptr;  // the mutex of a condition
  int descriptor = -1;
};

enum class WaitOutcome {
  kGranted,  // or signalled
  kGivenUp,  // by a time limit, a signal or cancellation
  kRefused,  // at once, with an error
};

class ThreadWaits {
 public:
  struct Sources {
    StackCapture& capture;
    StackTree& stacks;
    CpuAccounts& accounts;
    EventLog& events;
  };
  void start(Arena& arena, format::Thread& thread, const Sources& sources);
  void release();

  void begin(const BlockingCall& call, const Registers& caller);
  // `caller` is needed if the wait has no stack yet.
  // Returns the stack of a wait that was recorded.
  format::Ref end(WaitOutcome outcome, const Registers* caller, format::Ticks now);
  // Tells those who wait for the object.
  void note_release(const void* object, const Registers& caller);

  // The open wait ends, and what is returned lets it go on.
  format::OpenWait suspend(const Registers& interrupted, format::Ticks now);
  void resume(const format::OpenWait& wait);

 private:
  format::Ref stack_of(const Registers& caller);
  format::Ticks time_blocked(const format::OpenWait& open, format::Ticks duration, CpuAccounts::Stretch& stretch);
  format::Ticks finish(format::OpenWait& open, WaitOutcome outcome, const Registers* caller, format::Ticks now);
  format::Wait* wait_for(const format::OpenWait& open);
  void blame(format::Wait& wait, const format::OpenWait& open, format::WaitEvent& event);
  void add_cause(format::Wait& wait, format::Ref place, format::Ticks time);

  Arena* arena_;
  format::Thread* thread_;
  StackCapture* capture_;
  StackTree* stacks_;
  CpuAccounts* accounts_;
  EventLog* events_;
  StackCache cache_;
  IdMap<format::Ref> records_;  // Waits and WaitCauses
  WaitObjects objects_;
  ReleasePlaces places_;
};

// Below this a call is not asked whether it blocked, and so counts as no wait. It is for I/O and joins, which may keep
// the kernel busy instead.
inline constexpr uint64_t kShortestCheckedMicroseconds = 20;

}  // namespace hperf::agent
