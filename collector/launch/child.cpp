#include "collector/launch/child.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "collector/collect/descriptor.h"
#include "collector/support/error.h"
#include "collector/support/text.h"

namespace hperf {
namespace {

constexpr int kCannotExecute = 126;
constexpr int kNotFound = 127;
constexpr int kDiedOfSignal = 128;

// Job control stops and continues us along with the command.
sigset_t relayed_signals() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int number : {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT}) sigdelset(&signals, number);
  return signals;
}

void unblock(int signal) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, signal);
  sigprocmask(SIG_UNBLOCK, &signals, nullptr);
}

// A terminal signals the whole process group, except that a hang-up goes to the session's leader alone.
bool reached_us_alone(const siginfo_t& signal, pid_t child) {
  if (signal.si_code > 0) return signal.si_signo == SIGALRM || (signal.si_signo == SIGHUP && getsid(0) == getpid());
  return signal.si_pid != child;
}

[[noreturn]] void become(const std::vector<std::string>& command, int failure_pipe) {
  std::vector<char*> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = const_cast<char*>(command[i].c_str());
  execvp(arguments[0], arguments.data());
  const int error = errno;
  print_notice("cannot run " + command[0] + ": " + std::strerror(error));
  dprintf(failure_pipe, "!");
  _exit(error == ENOENT ? kNotFound : kCannotExecute);
}

int relay_signals_until_exit(pid_t child, const sigset_t& signals) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t signal{};
    if (sigwaitinfo(&signals, &signal) > 0 && signal.si_signo != SIGCHLD && reached_us_alone(signal, child)) {
      kill(child, signal.si_signo);
    }
  }
  // The Ctrl-C that ended the command must not also end what is left to do.
  for (const timespec no_wait{}; sigtimedwait(&signals, nullptr, &no_wait) > 0;) {
  }
  return status;
}

}  // namespace

ChildOutcome run_child(const std::vector<std::string>& command) {
  const sigset_t signals = relayed_signals();
  sigset_t original_mask;
  sigprocmask(SIG_BLOCK, &signals, &original_mask);
  const auto original_child_action = std::signal(SIGCHLD, SIG_DFL);  // ignored, it would lose the status
  int ends[2] = {-1, -1};
  const pid_t child = pipe2(ends, O_CLOEXEC | O_NONBLOCK) == 0 ? fork() : -1;
  if (child < 0) throw InputError("cannot run " + command[0] + ": " + std::strerror(errno));
  const Descriptor failure(ends[0]), failure_writer(ends[1]);
  if (child == 0) {
    std::signal(SIGCHLD, original_child_action);
    sigprocmask(SIG_SETMASK, &original_mask, nullptr);
    become(command, failure_writer.get());
  }
  const int status = relay_signals_until_exit(child, signals);
  unblock(SIGINT);
  char mark = 0;
  return {child, status, read(failure.get(), &mark, 1) <= 0};
}

void die_of(int signal) {
  prctl(PR_SET_DUMPABLE, 0);  // a core file is the command's to leave
  std::signal(signal, SIG_DFL);
  unblock(signal);
  raise(signal);
  _exit(kDiedOfSignal + signal);  // as the first process of a container, we cannot be signalled
}

}  // namespace hperf
