// A child that execs always signals its parent when it ends. So a helper, which never execs and has no exit signal,
// starts the collector and reaps it. Both share our memory until then, and use raw system calls only.
#include "agent/launch/collector.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "agent/base/atomic.h"
#include "agent/base/files.h"
#include "agent/base/log.h"
#include "agent/base/memory.h"
#include "agent/base/signal_mask.h"
#include "agent/base/spare_stack.h"
#include "agent/launch/confinement.h"
#include "agent/launch/helper.h"

namespace hperf::agent {
namespace {

constexpr size_t kMaxArguments = 8;

Path collector;

struct Launch {
  const char* arguments[kMaxArguments + 2];
  CollectorOptions options;
  bool may_print;
  char* collector_stack_top;
  CollectorResult result;
};

void set_default_action(int number) {
  const uint64_t kernel_action[4] = {};
  sys(SYS_rt_sigaction, number, kernel_action, 0, sizeof(SignalSet));
}

int become_collector(void* argument) {
  auto& launch = *static_cast<Launch*>(argument);
  // A second Ctrl-C may stop it. The signal that a supervisor sends to the whole group may not.
  set_default_action(SIGINT);
  change_signal_mask(SIG_UNBLOCK, signal_bit(SIGINT));
  const char* const environment[] = {nullptr};
  sys(SYS_execve, collector.c_str(), launch.arguments, environment);
  launch.result = CollectorResult::kNotStarted;
  return 1;
}

void arrange_descriptors(const Launch& launch) {
  if (launch.options.output < 0) {
    sys(SYS_close, STDOUT_FILENO);
  } else if (sys(SYS_dup3, launch.options.output, STDOUT_FILENO, 0) < 0) {
    sys(SYS_fcntl, STDOUT_FILENO, F_SETFD, 0);
  }
  if (!launch.may_print) sys(SYS_close, STDERR_FILENO);
  sys(SYS_close, STDIN_FILENO);
  sys(SYS_close_range, STDERR_FILENO + 1, ~0U, 0);
  long null = 0;
  do {
    null = sys(SYS_openat, AT_FDCWD, "/dev/null", O_RDWR);
  } while (null >= 0 && null <= STDERR_FILENO);
  sys(SYS_close, null);
}

int supervise(void* argument) {
  auto& launch = *static_cast<Launch*>(argument);
  set_default_action(SIGCHLD);  // ignored, it would lose the exit status
  sys(SYS_umask, g_user_umask);
  lift_limits();
  arrange_descriptors(launch);
  launch.result = CollectorResult::kDied;
  const int child = clone(become_collector, launch.collector_stack_top, CLONE_VM | CLONE_VFORK | SIGCHLD, &launch);
  int status = 0;
  if (child < 0) {
    launch.result = CollectorResult::kNotStarted;
  } else if (sys(SYS_wait4, child, &status, 0, 0) == child && launch.result == CollectorResult::kDied &&
             WIFEXITED(status)) {
    constexpr int kLoaderFailed = 127;
    launch.result = WEXITSTATUS(status) == 0               ? CollectorResult::kDone
                    : WEXITSTATUS(status) == kLoaderFailed ? CollectorResult::kNotStarted
                                                           : CollectorResult::kFailed;
  }
  return 0;
}

// Follows symbolic links to the agent, so that one may stand in any library folder.
void find_own_folder(Path& folder) {
  dl_find_object object;
  if (_dl_find_object(reinterpret_cast<void*>(&find_collector), &object) != 0) return;
  const char* name = object.dlfo_link_map->l_name;
  const long file = sys(SYS_openat, AT_FDCWD, name, O_PATH | O_CLOEXEC);
  if (!read_link(FixedText<32>().add("/proc/self/fd/", file).c_str(), collector)) make_absolute(name, collector);
  sys(SYS_close, file);
  folder.assign(std::string_view(collector.c_str(), collector.view().rfind('/') + 1));
}

}  // namespace

void find_collector() {
  static Path folder;
  find_own_folder(folder);
  for (const char* place : {"hperf", HPERF_COLLECTOR_FROM_LIBRARY, "hperf"}) {  // the last is for the message
    struct stat status {};
    if (read_status(collector.assign(folder, place).c_str(), status) && S_ISREG(status.st_mode)) break;
  }
  note_surroundings();
}

const Path& collector_path() { return collector; }

CollectorResult run_collector(std::initializer_list<const char*> arguments, const CollectorOptions& options) {
  if (system_calls_forbidden() || is_confined()) return CollectorResult::kConfined;
  if (id_of_path(collector.c_str()) == FileId{}) return CollectorResult::kMissing;
  const SignalsBlocked blocked;
  const SpareStack stack;  // half for the helper and half for its child
  if (!stack) return CollectorResult::kNotStarted;
  Launch launch{{collector.c_str()},
                options,
                may_print(format::LogLevel::kWarn),
                stack.top() - SpareStack::kBytes / 2,
                CollectorResult::kNotStarted};
  std::copy_n(arguments.begin(), std::min(arguments.size(), kMaxArguments), launch.arguments + 1);

  run_helper(supervise, &launch, stack.top());
  return launch.result;
}

}  // namespace hperf::agent
