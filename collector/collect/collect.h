// Turns a recording into reports. See agent/format/collector_calls.h.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "collector/capture/capture.h"
#include "collector/symbols/symbolizer.h"

namespace hperf::collect {

// The run's folder: the header's while that holds a reference to this recording, and otherwise the recording's own.
std::filesystem::path run_folder_of(capture::RecordingReader& file);

std::optional<capture::LiveProcess> owner_of(const capture::RecordingReader& file);

struct FirstProcess {
  uint32_t pid;
  uint64_t launch_ns;  // CLOCK_MONOTONIC; an older recording with that pid is another process's
  int wait_status;
};

struct FinishOptions {
  std::filesystem::path folder;
  bool announce = false;
  bool for_its_agent = false;         // the process that made the file is ending, and waits for this
  std::optional<FirstProcess> first;  // if it left no word, its reports get this ending and are announced
  symbols::OpenBinaries* binaries = nullptr;
};

// Writes the reports of the images that have ended. Once that is all of them, it removes the recording and its
// reference. On failure it keeps them, logs why and gives false. The caller has taken its turn.
bool finish_recording(capture::RecordingReader& file, const FinishOptions& options);

// `hperf collect`, for a recording or a reference to one. Gives the exit status.
int collect_recording(const std::filesystem::path& recording, bool announce);

// `hperf collect --retract`. The recording need not exist any more.
void retract(const std::filesystem::path& recording);

// A command for the user to type: "hperf" if this program is installed on the usual PATH, else its whole path.
std::string hperf_command(const std::string& subcommand, const std::filesystem::path& argument);

}  // namespace hperf::collect
