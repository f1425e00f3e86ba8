#include "collector/input/runs.h"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>
#include <utility>

#include "agent/format/recording.h"
#include "collector/input/launches.h"
#include "collector/report/report_reader.h"
#include "collector/report/report_writer.h"
#include "collector/support/error.h"
#include "collector/support/folder.h"
#include "collector/support/text.h"

namespace hperf::input {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> list(const fs::path& folder, std::error_code& error) {
  std::vector<fs::path> paths(fs::directory_iterator(folder, error), fs::directory_iterator());
  std::sort(paths.begin(), paths.end());
  return paths;
}

// As if its process were the only one.
RankLaunch launch_of(const Process& process) {
  const std::hash<std::string> hash;
  return {.rank = process.rank,
          .start_ns = process.start_ns,
          .end_ns = process.end_ns,
          .program = hash(process.program),
          .command = hash(join(process.command, {"\0", 1})),
          .parent = hash(process.host) + process.parent_pid.value_or(0)};
}

// The reports that share a run-id.
class JobReports {
 public:
  void add(const fs::path& path, const report::ReportIdentity& identity) {
    const int64_t run_start_ns = identity.process ? identity.process->run_start_ns : 0;
    const RankLaunch own = identity.process ? launch_of(*identity.process) : RankLaunch{};
    const auto [entry, added] = positions_.try_emplace({own.rank, run_start_ns}, launches_.size());
    if (added) {
      launches_.push_back(own);
      parts_.emplace_back();
    }
    // The earliest image speaks for the launch.
    RankLaunch& launch = launches_[entry->second];
    const int64_t end_ns = std::max(launch.end_ns, own.end_ns);
    if (own.start_ns < launch.start_ns) launch = own;
    launch.end_ns = end_ns;
    RunFiles& part = parts_[entry->second];
    part.start_ns = std::max(part.start_ns, identity.process ? run_start_ns : written_ns(path));
    part.files.push_back(path);
  }

  void list_runs(const RunFiles& common, std::vector<RunFiles>& runs) const {
    const std::vector<std::vector<size_t>> groups = group_into_runs(launches_);
    for (size_t at = 0; at < groups.size(); ++at) {
      RunFiles run = common;
      if (groups.size() > 1) run.id += '.' + std::to_string(at + 1);
      if (at > 0) run.start_ns = runs.back().start_ns + 1;  // a slow rank must not change their order
      for (const size_t launch : groups[at]) {
        run.start_ns = std::max(run.start_ns, parts_[launch].start_ns);
        run.files.insert(run.files.end(), parts_[launch].files.begin(), parts_[launch].files.end());
      }
      std::sort(run.files.begin(), run.files.end());
      runs.push_back(std::move(run));
    }
  }

 private:
  std::map<std::pair<std::optional<int64_t>, int64_t>, size_t> positions_;  // By rank and run-start.
  std::vector<RankLaunch> launches_;
  std::vector<RunFiles> parts_;  // One for each launch.
};

}  // namespace

// Archives made on macOS hold a "._" twin of each file.
bool is_report(const fs::path& path) {
  const std::string name = path.filename();
  return !name.starts_with("._") && report::has_report_suffix(name);
}

bool is_recording_file(const fs::path& path) {
  return path.native().ends_with(format::kRecordingSuffix) || path.native().ends_with(format::kReferenceSuffix);
}

void sort_newest_first(std::vector<RunFiles>& runs) {
  std::stable_sort(runs.begin(), runs.end(), [](const RunFiles& a, const RunFiles& b) {
    return std::tuple(!a.snapshot, a.start_ns) > std::tuple(!b.snapshot, b.start_ns);
  });
}

std::vector<RunFiles> runs_in(const fs::path& folder) {
  std::error_code error;
  const std::vector<fs::path> paths = list(folder, error);
  if (error) throw InputError("cannot read " + folder.string() + ": " + error.message());
  std::map<std::pair<std::string, bool>, JobReports> jobs;
  std::vector<fs::path> damaged;
  for (const fs::path& path : paths) {
    if (!is_report(path)) continue;
    if (!is_regular_file(path, error)) throw InputError("cannot read " + path.string() + ": it is not a file");
    const std::optional<report::ReportIdentity> identity = report::identify_report(path);
    if (!identity) {
      damaged.push_back(path);
      continue;
    }
    jobs[{identity->run_id, identity->snapshot}].add(path, *identity);
  }
  std::vector<RunFiles> runs;
  for (const auto& [key, job] : jobs) job.list_runs({folder, key.first, 0, key.second}, runs);
  sort_newest_first(runs);
  if (damaged.empty()) return runs;
  if (runs.empty()) runs.push_back({.folder = folder, .start_ns = written_ns(damaged[0])});
  runs[0].files.insert(runs[0].files.begin(), damaged.begin(), damaged.end());
  return runs;
}

bool has_recordings(const fs::path& folder) {
  std::error_code ignored;
  const std::vector<fs::path> paths = list(folder, ignored);
  return std::any_of(paths.begin(), paths.end(), is_recording_file);
}

std::vector<fs::path> run_folders_under(const fs::path& folder) {
  std::error_code ignored;
  std::vector<std::pair<int64_t, fs::path>> dated;
  for (const fs::path& child : list(folder, ignored)) {
    std::optional<int64_t> newest;
    for (const fs::path& path : list(child, ignored)) {
      if (is_report(path) || is_recording_file(path)) newest = std::max(newest.value_or(0), written_ns(path));
    }
    if (newest) dated.emplace_back(*newest, child);
  }
  std::sort(dated.begin(), dated.end(), std::greater<>());
  std::vector<fs::path> folders;
  folders.reserve(dated.size());
  for (auto& [time, path] : dated) folders.push_back(std::move(path));
  return folders;
}

}  // namespace hperf::input
