// The signal that samples come by. The agent shares it with glibc, whose uses of it are passed on.
#pragma once

#include "agent/base/address_range.h"
#include "agent/signals/reserved_signal.h"

namespace hperf::agent {

using SampleHandler = void (*)(const siginfo_t&, const ucontext_t&);

void take_sample_signal(SampleHandler handler);
// glibc installs its own handler when it starts its first thread. Until this is called, samples are lost.
void keep_sample_signal();

// Not every thread is started through a wrapper, but the loader calls calloc for the first.
inline AddressRange g_loader_code;

}  // namespace hperf::agent
