#include "collector/collect/abandoned.h"

#include <algorithm>
#include <chrono>

#include "collector/report/report_writer.h"
#include "collector/support/folder.h"
#include "collector/support/log.h"
#include "collector/symbols/open_binaries.h"

namespace hperf::collect {
namespace {

namespace fs = std::filesystem;

// No process takes this long to write a header.
constexpr std::chrono::minutes kLongestBirth(10);

bool is_gone(const fs::path& path) {
  std::error_code error;
  return fs::symlink_status(path, error).type() == fs::file_type::not_found;
}

// A collector may be stopped after it has removed the recording, and before its reference.
bool has_reports(const std::vector<std::string>& sorted_names, const std::string& image_id) {
  const auto first = std::lower_bound(sorted_names.begin(), sorted_names.end(), image_id + '.');
  return first != sorted_names.end() && first->starts_with(image_id + '.') && report::has_report_suffix(*first);
}

void finish_if_abandoned(const fs::path& entry, const std::vector<std::string>& names, const FinishOptions& options) {
  const bool is_reference = entry.native().ends_with(format::kReferenceSuffix);
  if (std::error_code error; is_reference && fs::is_empty(entry, error)) throw capture::UnbornRecording(entry.native());
  const fs::path recording = is_reference ? capture::read_reference(entry, geteuid()) : entry;
  if (is_reference && is_gone(recording)) {
    if (has_reports(names, entry.stem().stem()) && unlink(entry.c_str()) == 0) return;
    if (options.first) return;  // another rank's
    throw InputError(entry.native() + " stands for a recording that is not on this machine; on its own, run: " +
                     hperf_command("collect", entry));
  }
  capture::RecordingReader file(recording);
  if (is_reference && file.status().st_uid != geteuid()) {
    throw InputError("cannot read " + recording.native() + ": it belongs to another user");
  }
  if (file.take_turn()) finish_recording(file, options);
}

void finish_folder(const fs::path& folder, const std::optional<FirstProcess>& first) {
  std::vector<std::string> names = names_in(folder);
  std::sort(names.begin(), names.end());
  symbols::OpenBinaries binaries;
  for (const std::string& name : names) {
    if (!name.ends_with(format::kRecordingSuffix) && !name.ends_with(format::kReferenceSuffix)) continue;
    const fs::path entry = folder / name;
    try {
      finish_if_abandoned(entry, names, {.folder = folder, .first = first, .binaries = &binaries});
    } catch (const capture::UnbornRecording&) {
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

void finish_brief_forks(const fs::path& folder, symbols::OpenBinaries& binaries) {
  for (const std::string& name : names_in(folder)) {
    const bool is_reference = name.ends_with(format::kReferenceSuffix);
    if (!is_reference && !name.ends_with(format::kRecordingSuffix)) continue;
    try {
      capture::RecordingReader file(is_reference ? capture::read_reference(folder / name, geteuid()) : folder / name);
      if (is_left_to_ancestor(file) && file.take_turn())
        finish_recording(file, {.folder = folder, .binaries = &binaries});
    } catch (const InputError&) {
      continue;
    }
  }
}

bool finish_recordings_of_user(uid_t user, const std::string& run_id, const FinishOptions& options) {
  bool any_left = false;
  for (const std::string& name : names_in(format::kMemoryFolder)) {
    const fs::path path = fs::path(format::kMemoryFolder) / name;
    struct stat status {};
    if (!name.ends_with(format::kRecordingSuffix) || lstat(path.c_str(), &status) != 0 || status.st_uid != user)
      continue;
    try {
      capture::RecordingReader file(path);
      // One that names this user itself could send us round in circles.
      if (file.status().st_uid != user || file.text(file.header().run_id) != run_id || file.header().later_user != 0)
        continue;
      if (file.take_turn()) finish_recording(file, {.folder = options.folder, .first = options.first});
    } catch (const capture::UnbornRecording&) {
      continue;
    } catch (const InputError&) {
      any_left = true;  // for a reader who may open it
    }
    any_left |= !is_gone(path);
  }
  return any_left;
}

}  // namespace hperf::collect
