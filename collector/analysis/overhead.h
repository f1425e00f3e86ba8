// What profiling cost, and what would cut it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "collector/model/profile.h"

namespace hperf::analysis {

// The profiler's CPU time in all threads' calls.
std::optional<int64_t> overhead_ns(const Profile& profile);

// The program's own time in those calls, as far as it ran: threads that wait say nothing of the hooks' weight.
int64_t own_running_ns(const Profile& profile);
std::string describe_own_time(const Profile& profile, int64_t ns);

// What the hooks of one call cost in this run, on average. It leaves out allocations, which no compiler flag saves.
double call_cost_ns(const Profile& profile);

int64_t filtered_calls(const Profile& profile);

// Whether most calls are scopes of the probe API.
bool is_mostly_scopes(const Profile& profile);

struct OverheadAdvice {
  std::string note;  // Cost, cause and cure.
  std::string step;  // The cure alone, in a few words. Empty if there is none.
};

// If the cost is high enough to matter.
std::optional<OverheadAdvice> overhead_advice(const Profile& profile);

}  // namespace hperf::analysis
