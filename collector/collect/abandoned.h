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

inline bool is_left_to_ancestor(const capture::RecordingReader& file) {
  return (file.header().flags & format::kLeftToAncestor) != 0;
}

// Finishes only those. What it cannot finish is left for a reading command to explain.
void finish_brief_forks(const std::filesystem::path& folder, symbols::OpenBinaries& binaries);

// Finishes the recordings that the run's programs left in shared memory after they became `user`, who may not write
// in its folder. Returns whether any is left.
bool finish_recordings_of_user(uid_t user, const std::string& run_id, const FinishOptions& options);

}  // namespace hperf::collect
