// CPU time. The kernel's accounts give each thread's total, and its samples share that out.
#pragma once

#include <optional>
#include <vector>

#include "collector/capture/capture.h"
#include "collector/model/thread_profile.h"

namespace hperf::totals {

class TimeStacks;
struct NamedImage;

// Nothing where the accounts were not read up to the thread's end.
std::optional<ThreadTimes> times_of(const capture::Capture& capture, const capture::CapturedThread& thread);

// For each thread: what to multiply its samples' weights by, for them to add up to its CPU time.
std::vector<double> sample_scales(const capture::Capture& capture);

// Fills the profile's samples, their totals and their moments.
void total_samples(const NamedImage& image, size_t which, TimeStacks& stacks, ThreadProfile& profile);

// The least CPU time that the samples show the agent to have taken, with the stubs that lead to its hooks.
double least_agent_cpu_ns(const NamedImage& image, size_t which);

}  // namespace hperf::totals
