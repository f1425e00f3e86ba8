#include "collector/collect/abandoned.h"

#include <sys/wait.h>

#include <chrono>

#include "agent/platform/clock.h"
#include "collector/collect/collect.h"
#include "collector/collect/folder.h"
#include "collector/support/text.h"

namespace hperf {
namespace {

namespace fs = std::filesystem;

// No process takes this long to write a header.
constexpr std::chrono::minutes kLongestBirth(10);

bool is_recording_of(const FirstProcess& first, const format::Header& header) {
  const uint64_t start_ns = header.first_anchor.monotonic_ns;
  return header.pid == first.pid && start_ns >= first.launch_ns && start_ns <= read_clock_ns(CLOCK_MONOTONIC);
}

KnownEnding ending_of(int wait_status) {
  if (WIFSIGNALED(wait_status)) return {format::Ending::kSignal, WTERMSIG(wait_status)};
  return {format::Ending::kExit, WEXITSTATUS(wait_status)};
}

bool is_gone(const fs::path& path) {
  std::error_code error;
  return fs::symlink_status(path, error).type() == fs::file_type::not_found;
}

void finish_if_abandoned(const fs::path& entry, const std::optional<FirstProcess>& first) {
  const bool is_reference = entry.native().ends_with(format::kReferenceSuffix);
  const fs::path recording = is_reference ? read_reference(entry, geteuid()) : entry;
  if (is_reference && is_gone(recording)) {
    if (first) return;  // another rank's
    throw InputError(entry.native() + " stands for a recording that is not on this machine; on its own, run: " +
                     hperf_command("collect", entry));
  }
  RecordingFile file(recording);
  if (is_reference && file.status().st_uid != geteuid()) {
    throw InputError("cannot read " + recording.native() + ": it belongs to another user");
  }
  if (!file.take_turn() || file.locked_by_its_process() || owner_of(file)) return;
  FinishOptions options{entry.parent_path()};
  if (first && is_recording_of(*first, file.header())) {
    options.announce = true;
    options.ending = ending_of(first->wait_status);
  }
  finish_recording(file, options);
}

void finish_folder(const fs::path& folder, const std::optional<FirstProcess>& first) {
  for (const std::string& name : names_in(folder)) {
    if (!name.ends_with(format::kRecordingSuffix) && !name.ends_with(format::kReferenceSuffix)) continue;
    const fs::path entry = folder / name;
    try {
      finish_if_abandoned(entry, first);
    } catch (const UnbornRecording&) {
      std::error_code error;
      const fs::file_time_type changed = fs::last_write_time(entry, error);
      if (!error && fs::file_time_type::clock::now() - changed > kLongestBirth) fs::remove(entry, error);
    } catch (const InputError& error) {
      if (!is_gone(entry)) print_notice(error.what());  // or its own collector was quicker
    }
  }
}

}  // namespace

void finish_abandoned_recordings(const fs::path& folder) { finish_folder(folder, std::nullopt); }

void finish_run(const fs::path& folder, const FirstProcess& first) { finish_folder(folder, first); }

}  // namespace hperf
