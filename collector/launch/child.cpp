#include "collector/launch/child.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>

#include "collector/launch/signal_witness.h"
#include "collector/support/descriptor.h"
#include "collector/support/error.h"
#include "collector/support/log.h"

namespace hperf::launch {
namespace {

constexpr int kCannotExecute = 126;
constexpr int kNotFound = 127;
constexpr int kDiedOfSignal = 128;
// systemd and Slurm signal a job's processes one by one, and `timeout` signals us and then the group.
constexpr std::chrono::milliseconds kTimeToSignalAll(10);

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
bool is_from_terminal(const ReceivedSignal& signal) {
  return signal.code > 0 && signal.number != SIGALRM && (signal.number != SIGHUP || getsid(0) != getpid());
}

// A command that leaves our group no longer gets its signals. Without us it would have led that group, and stayed.
bool misses_group_signals(pid_t child) { return getpgrp() == getpid() && getpgid(child) != getpgrp(); }

// The signals that came at about one moment.
struct Burst {
  std::vector<ReceivedSignal> ours;
  std::vector<ReceivedSignal> witnessed;

  // Until both lists end at the same point.
  void take_rest(const sigset_t& signals, const SignalWitness& witness) {
    std::vector<ReceivedSignal> more;
    do {
      for (const ReceivedSignal& signal : witness.take_received()) witnessed.push_back(signal);
      more = take_pending(signals);
      ours.insert(ours.end(), more.begin(), more.end());
    } while (!more.empty());
  }

  std::vector<int> missed_by(pid_t child) const {
    std::vector<ReceivedSignal> twins = witnessed;
    std::vector<int> missed;
    for (const ReceivedSignal& signal : ours) {
      const auto twin = std::find(twins.begin(), twins.end(), signal);
      const bool went_to_group = twin != twins.end() || is_from_terminal(signal);
      // Only real-time signals queue up. Of the others, one that was pending may stand for several.
      if (twin != twins.end() && signal.number >= SIGRTMIN) twins.erase(twin);
      if (signal.sender != child && (!went_to_group || misses_group_signals(child))) missed.push_back(signal.number);
    }
    return missed;
  }
};

[[noreturn]] void become(const std::vector<std::string>& command, int failure_socket) {
  std::vector<char*> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = const_cast<char*>(command[i].c_str());
  execvp(arguments[0], arguments.data());
  const int error = errno;
  print_notice("cannot run " + command[0] + ": " + std::strerror(error));
  send(failure_socket, "!", 1, MSG_NOSIGNAL);
  _exit(error == ENOENT ? kNotFound : kCannotExecute);
}

int relay_signals_until_exit(pid_t child, const sigset_t& signals, const SignalWitness& witness) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t first{};
    if (sigwaitinfo(&signals, &first) <= 0 || first.si_signo == SIGCHLD) continue;
    Burst burst{{{first.si_signo, first.si_code, first.si_pid}}};
    burst.take_rest(signals, witness);
    if (burst.missed_by(child).empty()) continue;
    std::this_thread::sleep_for(kTimeToSignalAll);
    burst.take_rest(signals, witness);
    for (const int signal : burst.missed_by(child)) kill(child, signal);
  }
  take_pending(signals);  // The Ctrl-C that ended the command must not also end what is left to do.
  return status;
}

}  // namespace

ChildOutcome run_child(const std::vector<std::string>& command, std::span<char* const> arguments) {
  const sigset_t signals = relayed_signals();
  sigset_t original_mask;
  sigprocmask(SIG_BLOCK, &signals, &original_mask);
  const auto original_child_action = std::signal(SIGCHLD, SIG_DFL);  // ignored, it would lose the status
  // The command waits for a byte from us before it starts, and sends one if it cannot.
  int ends[2] = {-1, -1};
  const pid_t child = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
  if (child < 0) throw InputError("cannot run " + command[0] + ": " + std::strerror(errno));
  Descriptor our_end(ends[0]), its_end(ends[1]);
  char mark = 0;
  if (child == 0) {
    our_end.close();
    recv(its_end.get(), &mark, 1, 0);
    std::signal(SIGCHLD, original_child_action);
    sigprocmask(SIG_SETMASK, &original_mask, nullptr);
    become(command, its_end.get());
  }
  its_end.close();
  // After the command's process, so that it sees no signal which that one missed.
  const SignalWitness witness(signals, arguments);
  send(our_end.get(), &mark, 1, MSG_NOSIGNAL);
  const int status = relay_signals_until_exit(child, signals, witness);
  unblock(SIGINT);
  return {child, status, recv(our_end.get(), &mark, 1, MSG_DONTWAIT) <= 0};
}

void die_of(int signal) {
  prctl(PR_SET_DUMPABLE, 0);  // a core file is the command's to leave
  std::signal(signal, SIG_DFL);
  unblock(signal);
  raise(signal);
  _exit(kDiedOfSignal + signal);  // as the first process of a container, we cannot be signalled
}

}  // namespace hperf::launch
