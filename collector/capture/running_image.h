// The recording of a process that is running, found by the process's id.
#pragma once

#include <cstdint>

#include "collector/capture/live_process.h"
#include "collector/capture/recording_reader.h"

namespace hperf::capture {

struct RunningImage {
  // Throws InputError, which says whether the process is missing, another user's or without a recording.
  explicit RunningImage(uint32_t pid);

  LiveProcess process;
  RecordingReader file;  // with the process's own image selected
};

}  // namespace hperf::capture
