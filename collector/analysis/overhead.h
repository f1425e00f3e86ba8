// What profiling cost, and what would cut it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "collector/model/profile.h"

namespace hperf::analysis {

// The profiler's time in all threads' calls.
std::optional<int64_t> overhead_ns(const Profile& profile);

// An estimate of the part of that time which went on calls. The rest went on allocations, and no flag saves it.
int64_t call_overhead_ns(const Profile& profile);

int64_t filtered_calls(const Profile& profile);

// Whether most calls are scopes of the probe API.
bool is_mostly_scopes(const Profile& profile);

// Cause and cure, if the cost is high enough to matter.
std::optional<std::string> overhead_advice(const Profile& profile);

}  // namespace hperf::analysis
