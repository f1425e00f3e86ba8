// When the process's threads are sampled.
#pragma once

#include "agent/process/thread_contexts.h"
#include "agent/samples/sample_signal.h"

namespace hperf::agent {

// Notes in a new header whether and how often to sample.
void describe_sampling(format::Header& header);
// From now on each thread that is attached is sampled, as the calling one is.
void begin_sampling(SampleHandler handler);
void start_samples(ThreadContext& own);
// Before an exec. It leaves no signal pending, which would kill a new program.
void stop_samples(ThreadContext& own);
// For good, on all threads.
void end_sampling();

}  // namespace hperf::agent
