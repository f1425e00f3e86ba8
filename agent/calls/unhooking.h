// Decides which functions lose their hooks, and when they get them back.
//
//   hooked ──hot and tiny, or hot and filtered out──> unhooked ──a sample or a wait lands in it──> on probation
//      │                                                  ^──────────────── still tiny ───────────────┤
//      └────────────── slow ──────────────> kept <──────────────────────── slow ──────────────────────┘
//
// Invariants
//   - A function is in the recording's list before any of its hooks is switched off.
//   - Hooks that still arrive are recorded as usual, so a patch need not be whole, nor seen by all threads at once.
//   - Each change raises g_unhooking.generation first. A call that was open across it may miss its exit, so each
//     thread then gives up its open calls of that function.
//   - Code is changed only under one lock, and never while a library is being unloaded.
#pragma once

#include "agent/base/atomic.h"
#include "agent/calls/shadow_frame.h"

namespace hperf::agent {

struct Unhooking {
  bool is_possible;  // the settings call for it, and the process has not been refused
  uint32_t generation;
};
inline Unhooking g_unhooking;

inline bool is_unhooking() {
  return load_relaxed(g_unhooking.is_possible) || load_relaxed(g_unhooking.generation) != 0;
}

// What the hooks have seen of one function, on all threads. Counts may lose an update.
struct FunctionHistory {
  enum class State : uint32_t { kHooked, kUnhooked, kOnProbation, kKept };

  uintptr_t function;
  format::CodeAddress address;
  format::CodeAddress site;
  State state;
  uint32_t changed_in;  // a generation, or 0
  uint64_t calls;       // in the present window, like the next two
  format::Ticks time;
  format::Ticks window_start;
  format::Ticks slow_debt;  // the time in hooks that would outweigh its slow calls
  size_t chunks_seen;
  bool is_filtered_out;
  bool calls_itself;
};

// Null if it has none.
FunctionHistory* find_history(uintptr_t function);
// Null for want of room.
FunctionHistory* history_of(const format::Function& function);

// For `count` calls of about that corrected time each, whose hooks were called from `site`.
void note_calls(FunctionHistory& history, uint64_t count, format::Ticks time, uintptr_t site, format::Ticks now);
void note_slow_call(FunctionHistory& history, format::Ticks time);
// Time has been spent at this return address, within the machine function that starts there.
void put_on_probation(uintptr_t machine_function, uintptr_t return_address, uint64_t random);

// Waits for a change that is under way. g_suspensions.unloading holds back further ones.
void finish_patching();
void unhooking_after_fork(bool is_recording, bool modules_keep_their_ids);

}  // namespace hperf::agent
