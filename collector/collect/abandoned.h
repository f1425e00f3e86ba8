// Recordings whose processes died without collecting them.
#pragma once

#include <cstdint>
#include <filesystem>

namespace hperf {

// Writes the reports of the folder's recordings whose processes are dead, and leaves live ones alone. One that cannot
// be finished is kept, and gets a line on stderr. Does nothing if there is no such folder.
void finish_abandoned_recordings(const std::filesystem::path& folder);

struct FirstProcess {
  uint32_t pid;
  uint64_t launch_ns;  // CLOCK_MONOTONIC; an older recording with that pid is another process's
  int wait_status;
};

// The same, for the parent of a run's first process, just after it has waited for it. If that process left no word,
// its reports get this ending and are announced.
void finish_run(const std::filesystem::path& folder, const FirstProcess& first);

}  // namespace hperf
