#include "collector/live/pause.h"

#include <fmt/format.h>

#include <atomic>

#include "collector/capture/capture.h"
#include "collector/capture/running_image.h"

namespace hperf::live {

void set_paused(uint32_t pid, bool paused) {
  capture::RunningImage image(pid);
  // The turn also keeps two of these commands apart.
  if (image.file.header().ending != format::Ending::kNone || !image.file.take_turn())
    throw InputError(fmt::format("process {} is ending", pid));
  if ((image.file.header().flags & format::kTakesPauses) == 0) {
    throw InputError(fmt::format(
        "process {} cannot be paused or resumed: its agent is an older one, or it was forked under a seccomp filter",
        pid));
  }
  image.file.edit_header([&](format::Header& header) {
    const std::atomic_ref switches(header.pause_switches);
    const uint32_t next = switches + 1;
    if ((next % 2 != 0) != paused) return;
    header.switched_at[next % format::kPauseSwitchesKept] = capture::read_clock(header.clock);
    switches = next;
  });
}

}  // namespace hperf::live
