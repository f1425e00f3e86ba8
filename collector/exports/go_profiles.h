// Profiles with the sample types of Go's runtime, by which pprof, Parca and Pyroscope know what they hold.
#pragma once

#include <cstdint>
#include <string>

#include "collector/model/profile.h"

namespace hperf::exports {

enum class GoProfile : uint8_t { kCpu, kHeap, kAllocs, kMutex, kBlock };

// Gzipped. An interval has a duration, and any other profile is of the present moment. Throws InputError if the
// process does not record what it needs.
std::string go_profile(const Profile& profile, GoProfile kind, bool is_interval);

}  // namespace hperf::exports
