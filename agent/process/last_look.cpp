#include "agent/process/last_look.h"

#include <fcntl.h>
#include <sys/prctl.h>

#include "agent/base/fixed_text.h"
#include "agent/base/single_threaded.h"
#include "agent/base/spare_stack.h"
#include "agent/heap/resident_size.h"
#include "agent/launch/confinement.h"
#include "agent/launch/helper.h"
#include "agent/leaks/leak_search.h"
#include "agent/process/freeze.h"
#include "agent/process/image.h"
#include "agent/recording/recording.h"

namespace hperf::agent {
namespace {

using format::LeakSearch;

struct Look {
  ThreadRoots own;
  bool freezes;
  bool searches;
  LeakSearch outcome = LeakSearch::kConfined;
};

bool is_proc_of_own_namespace() {
  FixedText<32> self;
  self.read_from([](char* text, size_t room) { return sys(SYS_readlinkat, AT_FDCWD, "/proc/self", text, room); });
  return self.view() == FixedText<32>().add(sys(SYS_getpid)).view();
}

// In a helper, a fault ends the search alone.
int look_from_helper(void* argument) {
  auto& look = *static_cast<Look*>(argument);
  sys(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);  // or it would keep a killed process's recording locked
  exit_on_faults();
  lift_limits();
  // Before any thread stops, since closing a file may need one of them.
  if (sys(SYS_close_range, 0, ~0U, 0) != 0) {
    for (const int stream : {0, 1, 2}) sys(SYS_close, stream);
  }
  if (!is_proc_of_own_namespace()) return 0;
  look.outcome = LeakSearch::kThreadsRan;
  const auto stands_still = look.freezes ? freeze_other_threads : is_only_thread;
  if (!stands_still(g_image.pid, look.own.tid) || !look.searches) return 0;
  look.outcome = LeakSearch::kFailed;
  look.own.next = frozen_threads();
  look.outcome = search_for_lost_blocks(&look.own);
  return 0;
}

bool is_heap_recorded() { return g_image.records_heap && (header().flags & format::kHeapRecorded) != 0; }

// Returns whether it froze threads.
bool look_at_memory(StopPoint point, bool may_freeze) {
  const SignalsBlocked blocked;
  const bool freezes = may_freeze && !is_single_threaded() && can_start_helper();
  Look look{roots_of_own_thread(point), freezes, is_heap_recorded() && may_have_live_blocks()};
  if (is_heap_recorded() && is_enabled()) read_last_resident_size();
  if (freezes) prepare_freeze();
  if (freezes || (look.searches && can_start_helper())) {
    if (const SpareStack stack; stack) run_helper(look_from_helper, &look, stack.top());
  }
  if (is_heap_recorded()) store_release(header().memory.leak_search, look.searches ? look.outcome : LeakSearch::kDone);
  return freezes;
}

}  // namespace

bool take_last_look(StopPoint point) { return look_at_memory(point, true); }

void take_last_look_before_exec(StopPoint point) { look_at_memory(point, false); }

void forget_last_look() {
  if (header().memory.leak_search == LeakSearch::kDone) forget_lost_blocks();
  header().memory.leak_search = LeakSearch::kNone;
  header().memory.last_resident_bytes = 0;
}

}  // namespace hperf::agent
