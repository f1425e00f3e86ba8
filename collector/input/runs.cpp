#include "collector/input/runs.h"

#include <sys/stat.h>

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>
#include <utility>

#include "agent/format/recording.h"
#include "collector/input/report_reader.h"
#include "collector/support/error.h"

namespace hperf {
namespace {

namespace fs = std::filesystem;

// Archives made on macOS hold a "._" twin of each file.
bool is_report(const fs::path& path) {
  const std::string name = path.filename();
  return !name.starts_with("._") && (name.ends_with(".hperf.json") || name.ends_with(".hperf.json.gz"));
}

bool is_recording(const fs::path& path) {
  return path.native().ends_with(format::kRecordingSuffix) || path.native().ends_with(format::kReferenceSuffix);
}

int64_t written_ns(const fs::path& path) {
  struct stat status {};
  stat(path.c_str(), &status);
  return status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
}

std::vector<fs::path> list(const fs::path& folder, std::error_code& error) {
  std::vector<fs::path> paths(fs::directory_iterator(folder, error), fs::directory_iterator());
  std::sort(paths.begin(), paths.end());
  return paths;
}

}  // namespace

void sort_newest_first(std::vector<RunFiles>& runs) {
  std::stable_sort(runs.begin(), runs.end(), [](const RunFiles& a, const RunFiles& b) {
    return std::tuple(!a.snapshot, a.start_ns) > std::tuple(!b.snapshot, b.start_ns);
  });
}

std::vector<RunFiles> runs_in(const fs::path& folder) {
  std::error_code error;
  const std::vector<fs::path> paths = list(folder, error);
  if (error) throw InputError("cannot read " + folder.string() + ": " + error.message());
  std::map<std::pair<std::string, bool>, RunFiles> by_id;
  std::vector<fs::path> damaged;
  for (const fs::path& path : paths) {
    if (!is_report(path)) continue;
    if (!is_regular_file(path, error)) throw InputError("cannot read " + path.string() + ": it is not a file");
    const std::optional<ReportIdentity> identity = identify_report(path);
    if (!identity) {
      damaged.push_back(path);
      continue;
    }
    RunFiles& run = by_id
                        .try_emplace({identity->run_id, identity->snapshot},
                                     RunFiles{folder, identity->run_id, 0, identity->snapshot})
                        .first->second;
    run.start_ns = std::max(run.start_ns, identity->run_start_ns ? *identity->run_start_ns : written_ns(path));
    run.files.push_back(path);
  }
  std::vector<RunFiles> runs;
  runs.reserve(by_id.size());
  for (auto& [id, run] : by_id) runs.push_back(std::move(run));
  sort_newest_first(runs);
  if (damaged.empty()) return runs;
  if (runs.empty()) runs.push_back({.folder = folder, .start_ns = written_ns(damaged[0])});
  runs[0].files.insert(runs[0].files.begin(), damaged.begin(), damaged.end());
  return runs;
}

bool has_recordings(const fs::path& folder) {
  std::error_code ignored;
  const std::vector<fs::path> paths = list(folder, ignored);
  return std::any_of(paths.begin(), paths.end(), is_recording);
}

std::vector<fs::path> run_folders_under(const fs::path& folder) {
  std::error_code ignored;
  std::vector<std::pair<int64_t, fs::path>> dated;
  for (const fs::path& child : list(folder, ignored)) {
    std::optional<int64_t> newest;
    for (const fs::path& path : list(child, ignored)) {
      if (is_report(path) || is_recording(path)) newest = std::max(newest.value_or(0), written_ns(path));
    }
    if (newest) dated.emplace_back(*newest, child);
  }
  std::sort(dated.begin(), dated.end(), std::greater<>());
  std::vector<fs::path> folders;
  folders.reserve(dated.size());
  for (auto& [time, path] : dated) folders.push_back(std::move(path));
  return folders;
}

}  // namespace hperf
