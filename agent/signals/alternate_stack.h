// The kernel knows one alternate signal stack a thread, and that is the agent's: a stack overflow can be reported only
// from there. The program sees its own or none, and its SA_ONSTACK handlers are moved to where they would have run.
#pragma once

#include <ucontext.h>

#include <csignal>
#include <cstddef>

#include "agent/base/address_range.h"

namespace hperf::agent {

// A handler that interrupts a fiber stays here, so it is roomy. Untouched, it costs no memory.
inline constexpr size_t kAlternateStackBytes = size_t{256} << 10;

// Unless the thread has one that no wrapper saw.
void offer_alternate_stack(AddressRange stack);
// Gives the kernel the program's.
void withdraw_alternate_stack();
// The stack that the thread was started on.
void note_thread_stack(AddressRange stack);
AddressRange thread_stack();  // empty if it is unknown
AddressRange agents_alternate_stack();
bool is_on_alternate_stack(uintptr_t sp);

// sigaltstack, as the program would find it without the agent.
int change_alternate_stack(const stack_t* stack, stack_t* before);

// Where the kernel would have put the frame of a signal whose handler has SA_ONSTACK.
struct HandlerPlace {
  enum class Kind { kWhereItIs, kElsewhere, kNoRoom } kind;
  uintptr_t frame_end;  // of the frame as it is
  uintptr_t top;        // for kElsewhere
};
HandlerPlace place_for_handler(const ucontext_t& interrupted);

// While a handler of the program runs.
class HandlerStack {
 public:
  explicit HandlerStack(const ucontext_t& interrupted);
  HandlerStack(const HandlerStack&) = delete;
  HandlerStack& operator=(const HandlerStack&) = delete;
  ~HandlerStack();

  // The alternate stack that it runs on, or nothing.
  AddressRange range() const { return range_; }

 private:
  AddressRange range_;
  bool disarmed_ = false;
};

}  // namespace hperf::agent
