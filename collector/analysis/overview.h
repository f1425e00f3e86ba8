// What a reader must be told before any table, in sentences that the terminal and the page share.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "collector/model/profile.h"

namespace hperf::analysis {

// "exited with status 0", "was ended by SIGSEGV in thread 12", ... Empty if the report does not say.
std::string describe_ending(const ProcessEnding& ending);

// Whether it crashed, was killed or still runs, so that its open calls matter.
bool ended_abruptly(const ProcessEnding& ending);

// Whether that is so of any process, so that what is still allocated need not be a leak.
bool was_cut_short(const Profile& profile);

// "app 4242", with host and rank in a job of several.
std::string process_title(const Process& process);

// "worker 4243", with its process if the profile has several.
std::string thread_title(const Profile& profile, const Thread& thread);

// A process that ran several programs through exec counts once.
int64_t process_count(const Profile& profile);

// What the agent and the collector had to say, such as limits that were reached. Each appears once.
std::vector<std::string> process_notes(const Profile& profile);

// The processes' notes, missing or multiplexed counters, and advice on instrumentation. Each appears once.
std::vector<std::string> remarks(const Profile& profile);

}  // namespace hperf::analysis
