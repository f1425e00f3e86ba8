// Stack for the agent's rare, deep work. The program's may be nearly full, as that of a fiber or a signal handler is.
#pragma once

#include <cstddef>
#include <type_traits>

#include "agent/base/signal_mask.h"

namespace hperf::agent {

// A few are set aside at start-up, since at the process's end the address space may be used up.
class SpareStack {
 public:
  static constexpr size_t kBytes = 32 << 10;

  SpareStack();
  SpareStack(const SpareStack&) = delete;
  SpareStack& operator=(const SpareStack&) = delete;
  ~SpareStack();

  explicit operator bool() const { return start_ != nullptr; }
  char* top() const { return start_ + kBytes; }

 private:
  char* start_ = nullptr;
  bool* taken_ = nullptr;
};

// The program's signal handlers wait meanwhile.
template <class Work>
void on_spare_stack(Work work) {
  const SignalsBlocked blocked;
  const SpareStack stack;
  if (stack) call_on_stack([](void* argument) { (*static_cast<Work*>(argument))(); }, &work, stack.top());
}

}  // namespace hperf::agent
