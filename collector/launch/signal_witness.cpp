#include "collector/launch/signal_witness.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collector/launch/title.h"

namespace hperf::launch {
namespace {

constexpr char kName[] = "signal-witness";

// Answers each byte with the signals that are pending, and then a zeroed one.
[[noreturn]] void serve(int socket, const sigset_t& signals, std::span<char* const> arguments) {
  // `pkill hperf` and its kin must not find it, or their signal would be taken for the group's.
  prctl(PR_SET_NAME, kName);
  prctl(PR_SET_DUMPABLE, 0);
  set_title(arguments, {kName});
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, nullptr);
  for (char request = 0; read(socket, &request, 1) == 1;) {
    std::vector<ReceivedSignal> answer = take_pending(signals);
    answer.push_back({});
    for (const ReceivedSignal& signal : answer) send(socket, &signal, sizeof signal, MSG_NOSIGNAL);
  }
  _exit(0);
}

// The kernel signals a group's members one by one, under a lock that setpgid takes too, even to change nothing.
void wait_for_group_signals() { setpgid(0, getpgrp()); }

}  // namespace

std::vector<ReceivedSignal> take_pending(const sigset_t& signals) {
  std::vector<ReceivedSignal> taken;
  const timespec no_wait{};
  for (siginfo_t signal{}; sigtimedwait(&signals, &signal, &no_wait) > 0;) {
    if (signal.si_signo != SIGCHLD) taken.push_back({signal.si_signo, signal.si_code, signal.si_pid});
  }
  return taken;
}

SignalWitness::SignalWitness(const sigset_t& signals, std::span<char* const> arguments) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) return;
  socket_ = ends[0];
  pid_ = fork();
  if (pid_ == 0) {
    close(socket_);
    serve(ends[1], signals, arguments);
  }
  close(ends[1]);
  take_received();  // once it answers, it has its own name
}

SignalWitness::~SignalWitness() {
  close(socket_);
  if (pid_ > 0 && kill(pid_, SIGKILL) == 0) waitpid(pid_, nullptr, 0);
}

std::vector<ReceivedSignal> SignalWitness::take_received() const {
  std::vector<ReceivedSignal> received;
  if (pid_ <= 0) return received;
  kill(pid_, SIGCONT);  // the group may have been stopped, and we alone continued
  wait_for_group_signals();
  send(socket_, "", 1, MSG_NOSIGNAL);
  for (ReceivedSignal signal{}; read(socket_, &signal, sizeof signal) > 0 && signal.number != 0;) {
    received.push_back(signal);
  }
  wait_for_group_signals();
  return received;
}

}  // namespace hperf::launch
