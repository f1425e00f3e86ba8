#include "collector/collect/snapshot.h"

#include <algorithm>
#include <csignal>

#include "collector/capture/running_image.h"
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
  capture::RunningImage image(pid);
  return write_snapshot(image.file, image.process, prefix);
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
