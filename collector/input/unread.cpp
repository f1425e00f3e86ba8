#include "collector/input/unread.h"

#include <cstdlib>

#include "agent/format/recording.h"
#include "collector/input/runs.h"
#include "collector/support/folder.h"

namespace hperf::input {
namespace {

// A file's time comes from a coarse clock, which lags by up to a tick.
constexpr int64_t kFileClockLagNs = 10'000'000;

void add_unread(const std::filesystem::path& folder, int64_t first_ns, int64_t last_ns, int64_t oldest_recording_ns,
                std::vector<std::string>& sentences) {
  for (const std::string& name : names_in(folder)) {
    if (is_recording_file(name) && written_ns(folder / name) >= oldest_recording_ns) {
      sentences.push_back((folder / name).string() + " is still being recorded, or its reports could not be written");
    } else if (name.ends_with(format::kUnrecordedSuffix)) {
      const int64_t start_ns = std::strtoll(name.c_str(), nullptr, 10);
      if (start_ns >= first_ns && start_ns <= last_ns)
        sentences.push_back("a program could not be recorded, as " + (folder / name).string() + " tells");
    }
  }
}

}  // namespace

std::vector<std::string> unread_in_run_folder(const std::filesystem::path& folder, int64_t first_ns, int64_t last_ns) {
  std::vector<std::string> sentences;
  add_unread(folder, first_ns, last_ns, 0, sentences);
  return sentences;
}

std::vector<std::string> unread_under(const std::filesystem::path& folder, int64_t first_ns) {
  std::vector<std::string> sentences;
  for (const std::string& name : names_in(folder)) {
    const std::filesystem::path child = folder / name;
    std::error_code error;
    if (!is_directory(child, error)) continue;
    if (is_empty(child, error) && written_ns(child) >= first_ns - kFileClockLagNs)
      sentences.push_back("a later run could not be recorded, and left " + child.string() + " empty");
    add_unread(child, first_ns, INT64_MAX, first_ns - kFileClockLagNs, sentences);
  }
  return sentences;
}

}  // namespace hperf::input
