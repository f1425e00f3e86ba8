#include "agent/base/own_descriptors.h"

#include <linux/futex.h>
#include <sched.h>
#include <unistd.h>

#include <cerrno>

#include "agent/base/atomic.h"
#include "agent/base/single_threaded.h"
#include "agent/base/spare_stack.h"

namespace hperf::agent {
namespace {

struct Job {
  long (*work)(void*);
  void* argument;
  long result = 0;
  bool done = false;
};

int run_job(void* argument) {
  auto& job = *static_cast<Job*>(argument);
  if (sys(SYS_close_range, 0, ~0U, CLOSE_RANGE_UNSHARE) != 0) return 0;  // before Linux 5.9
  job.result = job.work(job.argument);
  job.done = true;
  return 0;
}

void run_in_task(Job& job) {
  // A thread's usual flags, which are all that valgrind and QEMU take.
  constexpr int kFlags = CLONE_VM | CLONE_SIGHAND | CLONE_THREAD | CLONE_FILES | CLONE_FS | CLONE_SYSVSEM |
                         CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
  const SignalsBlocked blocked;
  const SpareStack stack;
  const int saved_errno = errno;
  pid_t task = 0;
  if (stack) clone(run_job, stack.top(), kFlags, &job, &task, nullptr, &task);
  while (const pid_t running = load_acquire(task)) sys(SYS_futex, &task, FUTEX_WAIT, running, 0);
  errno = saved_errno;
}

}  // namespace

long run_with_own_descriptors(long (*work)(void*), void* argument) {
  if (is_single_threaded()) {
    if (const long result = work(argument); result != -EMFILE) return result;
  }
  Job job{work, argument};
  run_in_task(job);
  return job.done ? job.result : work(argument);
}

}  // namespace hperf::agent
