// All that a thread knows of its calls. The other files of this folder each do one job on it, inside the agent:
//
//   fast_path.h     enters and leaves a call on a known path
//   entering.h      opens any other call
//   leaving.h       closes it, and those that jumps have left behind
//   exit_policy.h   decides which calls may end on the fast path, and which go untimed
//   recursion.h     folds recursive calls, once they have made many paths
//   flat_calls.h    sums the calls past the limit on paths
//   pending_calls.h keeps track of calls while recording is off
//   scopes.h        named scopes
//   saved_calls.h   carries open calls into a fork, or over a fiber's pause
//   call_places.h   lists the places that calls come from
//   charges.h       charges the agent's time, counters and waiting to the innermost call
//
// An example. `main` calls `parse` twice, and the second `parse` calls `lex`, which is running now:
//
//     shadow stack (private)           context tree (in the recording)
//     top ─> lex    ────────────────────>        lex    calls 1   total 0     start t4
//            parse  ────────────────>     parse         calls 2   total t2-t1 start t3
//            main   ────────────>  main                 calls 1   total 0     start t0
//            (root)
//
// The first `parse` took the slow path, which made its node and gave that a key. The second found the node as main's
// prediction and took the fast path. Since `start` lies in the node, a reader sees the open calls even after SIGKILL.
#pragma once

#include "agent/calls/call_places.h"
#include "agent/calls/context_tree.h"
#include "agent/calls/event_log.h"
#include "agent/calls/machine_stacks.h"
#include "agent/calls/scope_labels.h"
#include "agent/calls/shadow_stack.h"
#include "agent/calls/thread_counters.h"
#include "agent/calls/timing_sampler.h"

namespace hperf::agent {

// What a hook site's last call was, while recording was off.
struct PendingSite {
  uint64_t key;  // as a node's
  format::Function* function;
  uintptr_t frame_size;
};

struct ThreadCalls {
  ShadowStack stack;
  MachineStacks machine;
  ScopeLabels labels;
  TimingSampler sampler;
  ContextTree tree;
  CallPlaces places;
  ThreadCounters counters;
  EventLog events;
  PendingSite pending_sites[256];
  bool has_pending_sites;

  // `stack_top` is the upper end of the thread's own machine stack.
  bool start(Arena& arena, format::Thread& thread, EventBudget budget, uintptr_t stack_top);
  // Closes all calls and gives back what has grown. Hooks may still follow.
  void end(format::Ticks now);

  bool top_is_dead_at(uintptr_t sp) const { return !stack.empty() && machine.is_dead_at(*tls.top, sp); }
};

}  // namespace hperf::agent
