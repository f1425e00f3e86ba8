// A stack overflow can be reported only from another stack. Each thread gets one, unless it has its own, and never sees
// it.
#pragma once

#include <csignal>
#include <cstddef>

namespace hperf {

// The program's SA_ONSTACK handlers run here too, so it is roomy. Untouched, it costs no memory.
inline constexpr size_t kAlternateStackBytes = size_t{256} << 10;

void offer_alternate_stack(void* start);
void withdraw_alternate_stack();

// sigaltstack, as the program would find it without the agent.
int change_alternate_stack(const stack_t* stack, stack_t* before);

}  // namespace hperf
