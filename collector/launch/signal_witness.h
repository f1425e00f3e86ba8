// Nothing in a signal says whether it was sent to one process or to many. So a second process waits in our group: what
// it receives too was not meant for us alone, and has reached the command by itself.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <span>
#include <vector>

namespace hperf::launch {

struct ReceivedSignal {
  int number;
  int code;
  pid_t sender;

  bool operator==(const ReceivedSignal&) const = default;
};

// Takes those of `signals`, which must be blocked, that are pending.
std::vector<ReceivedSignal> take_pending(const sigset_t& signals);

class SignalWitness {
 public:
  // `arguments` are main's. If no process can be had, the witness sees nothing.
  SignalWitness(const sigset_t& signals, std::span<char* const> arguments);
  SignalWitness(const SignalWitness&) = delete;
  SignalWitness& operator=(const SignalWitness&) = delete;
  ~SignalWitness();

  // What it has received since the last call. A signal to the group that reached us before the call is among them,
  // and each of them that went to the group has reached us by the time that the call returns.
  std::vector<ReceivedSignal> take_received() const;

 private:
  pid_t pid_ = -1;
  int socket_ = -1;
};

}  // namespace hperf::launch
