// Recordings whose processes died without collecting them.
#pragma once

#include <filesystem>

#include "collector/collect/collect.h"

namespace hperf::collect {

// Writes the reports of the folder's recordings whose processes are dead, and leaves live ones alone. One that cannot
// be finished is kept, and gets a line on stderr. Does nothing if there is no such folder.
void finish_abandoned_recordings(const std::filesystem::path& folder);

// The same, for the parent of a run's first process, just after it has waited for it.
void finish_run(const std::filesystem::path& folder, const FirstProcess& first);

// Finishes the recordings that the run's programs left in shared memory after they became `user`, who may not write
// in its folder. Returns whether any is left.
bool finish_recordings_of_user(uid_t user, const std::string& run_id, const FinishOptions& options);

}  // namespace hperf::collect
