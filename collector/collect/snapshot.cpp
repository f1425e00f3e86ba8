#include "collector/collect/snapshot.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "collector/collect/collect.h"
#include "collector/collect/write_reports.h"
#include "collector/support/folder.h"
#include "collector/support/log.h"

namespace hperf::collect {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxPrefixBytes = 200;

// One visible folder within the run's, whatever the program asked for.
std::string folder_stem(const std::string& prefix) {
  std::string stem = prefix.substr(0, kMaxPrefixBytes);
  std::replace_if(
      stem.begin(), stem.end(), [](unsigned char letter) { return letter == '/' || letter < ' '; }, '_');
  if (stem.starts_with('.')) stem[0] = '_';
  return stem.empty() ? "snapshot" : stem;
}

fs::path write_snapshot(capture::RecordingReader& file, const std::optional<capture::LiveProcess>& process,
                        const std::string& prefix) {
  const Log log(file.header().log_level);
  std::signal(SIGXFSZ, SIG_IGN);
  const totals::NamedImage image(capture::take_capture(file, {process, true}), log);
  fs::path folder = create_new_folder(run_folder_of(file), folder_stem(prefix), !prefix.empty());
  try {
    write_reports(image, folder, log);
  } catch (...) {
    std::error_code error;
    fs::remove_all(folder, error);
    throw;
  }
  return folder;
}

}  // namespace

fs::path snapshot_process(uint32_t pid, const std::string& prefix) {
  const std::optional<capture::LiveProcess> process = capture::LiveProcess::find(pid);
  if (!process) {
    throw InputError(fmt::format("process {} {}", pid,
                                 kill(pid_t(pid), 0) == 0 || errno == EPERM
                                     ? "has ended, or belongs to another user and cannot be read"
                                     : "does not exist"));
  }
  if (process->recordings().empty()) {
    throw InputError(fmt::format(
        "process {} has no recording; start it with `hperf record`, and see HPERF_FOLLOW if it is a descendant", pid));
  }
  fs::path path = process->recordings().front();
  if (!path.native().ends_with(format::kRecordingSuffix)) {
    throw InputError(fmt::format("the recording of process {} was removed: {}", pid, path.native()));
  }
  if (std::error_code error; !fs::exists(path, error)) path = process->folder() + "/root" + path.native();
  capture::RecordingReader file(path);
  const std::vector<format::Ref> images = file.images();
  for (auto image = images.rbegin(); image != images.rend(); ++image) {  // the last is the file's own
    file.select_image(*image);
    if (file.header().pid == pid) break;
  }
  return write_snapshot(file, process, prefix);
}

fs::path snapshot_recording(const fs::path& recording, const std::string& prefix) {
  capture::RecordingReader file(recording);
  const std::optional<capture::LiveProcess> process = owner_of(file);
  if (!process && !file.locked_by_its_process()) {
    throw InputError("its process has ended; finish the recording with: " + hperf_command("collect", recording));
  }
  return write_snapshot(file, process, prefix);
}

}  // namespace hperf::collect
