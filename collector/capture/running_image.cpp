#include "collector/capture/running_image.h"

#include <fmt/format.h>

#include <csignal>
#include <utility>

namespace hperf::capture {
namespace {

LiveProcess require_process(uint32_t pid) {
  std::optional<LiveProcess> process = LiveProcess::find(pid);
  if (process) return std::move(*process);
  throw InputError(fmt::format("process {} {}", pid,
                               kill(pid_t(pid), 0) == 0 || errno == EPERM
                                   ? "has ended, or belongs to another user and cannot be read"
                                   : "does not exist"));
}

std::filesystem::path recording_of(const LiveProcess& process, uint32_t pid) {
  if (process.recordings().empty()) {
    throw InputError(fmt::format(
        "process {} has no recording; start it with `hperf record`, and see HPERF_FOLLOW if it is a descendant", pid));
  }
  const std::string& path = process.recordings().front();
  if (!path.ends_with(format::kRecordingSuffix))
    throw InputError(fmt::format("the recording of process {} was removed: {}", pid, path));
  std::error_code error;
  return std::filesystem::exists(path, error) ? path : process.folder() + "/root" + path;
}

}  // namespace

RunningImage::RunningImage(uint32_t pid) : process(require_process(pid)), file(recording_of(process, pid)) {
  process.look_into_container();
  const std::vector<format::Ref> images = file.images();
  for (auto image = images.rbegin(); image != images.rend(); ++image) {  // the last is the file's own
    file.select_image(*image);
    if (file.header().pid == process.recorded_pid()) break;
  }
}

}  // namespace hperf::capture
