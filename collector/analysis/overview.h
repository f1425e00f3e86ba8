// What a reader must be told before any table, in sentences that the terminal and the page share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collector/model/profile.h"

namespace hperf {

// "exited with status 0", "was ended by SIGSEGV in thread 12", ... Empty if the report does not say.
std::string describe_ending(const Ending& ending);

// Whether it crashed, was killed or still runs, so that its open calls matter.
bool ended_abruptly(const Ending& ending);

// The profiler's time in all threads' calls.
std::optional<int64_t> overhead_ns(const Profile& profile);

// The processes' notes, missing or multiplexed counters, and advice on instrumentation. Each appears once.
std::vector<std::string> remarks(const Profile& profile);

}  // namespace hperf
