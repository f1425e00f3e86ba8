#include "collector/cli/loading.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "collector/collect/abandoned.h"
#include "collector/input/runs.h"
#include "collector/input/unread.h"
#include "collector/report/report_reader.h"
#include "collector/support/error.h"
#include "collector/support/log.h"
#include "collector/support/text.h"

namespace hperf::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDefaultFolder = "hperf-out";
// The folders written last are opened to see which run began last; older ones are left alone.
constexpr size_t kRecentFolders = 8;

std::vector<input::RunFiles> finished_runs_in(const fs::path& folder) {
  if (input::has_recordings(folder)) {
    collect::finish_abandoned_recordings(folder);
    if (input::has_recordings(folder))
      print_notice(folder.string() +
                   " holds recordings that are not reports yet; `hperf snapshot PID` reads a running process");
  }
  return input::runs_in(folder);
}

// Newest first, and never empty. A folder of run folders stands for their runs. Snapshots must be named.
std::vector<input::RunFiles> find_runs(const fs::path& path, size_t folder_limit) {
  std::error_code error;
  if (!is_directory(path, error)) {
    if (path == kDefaultFolder && !exists(path, error))
      throw InputError("there is no run under ./hperf-out/; record one with `hperf record -- ./app`, or name a folder");
    return {{.folder = path, .files = {path}}};
  }
  std::vector<input::RunFiles> runs = finished_runs_in(path);
  if (runs.empty() || path == kDefaultFolder) {
    size_t opened = 0;
    for (const fs::path& folder : input::run_folders_under(path)) {
      if (opened++ == folder_limit) break;
      for (input::RunFiles& run : finished_runs_in(folder)) {
        if (!run.snapshot) runs.push_back(std::move(run));
      }
    }
    input::sort_newest_first(runs);
  }
  if (runs.empty()) throw InputError(path.string() + " holds no reports (*.hperf.json)");
  return runs;
}

std::string name_of(const input::RunFiles& run) { return run.id.empty() ? "the files without a run-id" : run.id; }

input::RunFiles choose_run(const fs::path& path, const std::string& id, const char* advice) {
  const std::vector<input::RunFiles> runs = find_runs(path, id.empty() ? kRecentFolders : SIZE_MAX);
  if (!id.empty() && runs[0].files[0] != path) {
    std::vector<std::string> ids;
    for (const input::RunFiles& run : runs) {
      if (run.id == id || run.id.starts_with(id + '.')) return run;
      if (ids.size() < kRecentFolders) ids.push_back(name_of(run));
    }
    throw InputError(fmt::format("{} has no run \"{}\"; its newest are {}", path.string(), id, fmt::join(ids, ", ")));
  }
  const auto neighbours =
      std::count_if(runs.begin(), runs.end(), [&](const input::RunFiles& run) { return run.folder == runs[0].folder; });
  if (neighbours > 1) {
    print_notice(fmt::format("{} holds {} runs; reading the newest, {} ({})", runs[0].folder.string(), neighbours,
                             name_of(runs[0]), advice));
  } else if (runs[0].folder != path) {
    print_notice("reading the newest run, " + runs[0].folder.string());
  }
  return runs[0];
}

Profile load_files(const std::vector<fs::path>& files, const input::LoadOptions& options) {
  std::vector<fs::path> snapshots;
  for (const std::string& path : options.since) {
    const std::vector<fs::path> reports = choose_run(path, "", "name one snapshot").files;
    snapshots.insert(snapshots.end(), reports.begin(), reports.end());
  }
  const input::Reading earlier = input::read_snapshots(snapshots, options.raw);
  Profile profile = input::load_reports(files, options, earlier.empty() ? nullptr : &earlier);
  for (const std::string& warning : profile.warnings) print_notice(warning);
  return profile;
}

Side load_side(const std::vector<std::string>& paths, bool all_runs, const input::LoadOptions& options) {
  Side side{shell_join(paths)};
  for (const std::string& path : paths) {
    const std::vector<input::RunFiles> runs =
        all_runs ? find_runs(path, SIZE_MAX) : std::vector{choose_run(path, "", "--all-runs takes them all")};
    for (auto run = runs.rbegin(); run != runs.rend(); ++run) side.runs.push_back(load_files(run->files, options));
  }
  return side;
}

}  // namespace

Profile load_run(const std::vector<std::string>& paths, const input::LoadOptions& options) {
  std::vector<fs::path> files;
  std::string id;
  for (const std::string& path : paths.empty() ? std::vector<std::string>{kDefaultFolder} : paths) {
    const input::RunFiles run = choose_run(path, options.run, "--run ID takes another");
    files.insert(files.end(), run.files.begin(), run.files.end());
    if (paths.size() <= 1) id = run.id;
  }
  Profile profile = load_files(files, options);
  if (!id.empty()) profile.run_id = id;  // so that --run finds it again
  return profile;
}

SeparateRuns load_separate_runs(const std::vector<std::string>& paths, bool all_runs,
                                const input::LoadOptions& options) {
  SeparateRuns result;
  std::map<std::string, std::vector<fs::path>> files_by_run;
  std::set<std::string> unread;
  for (const std::string& path : paths.empty() ? std::vector<std::string>{kDefaultFolder} : paths) {
    const std::vector<input::RunFiles> runs =
        all_runs ? find_runs(path, SIZE_MAX) : std::vector{choose_run(path, options.run, "--run ID takes another")};
    for (const input::RunFiles& run : runs) {
      const report::ReportIdentity identity = report::identify_report(run.files[0]).value_or(report::ReportIdentity{});
      const bool is_file = run.files[0] == path;
      std::vector<fs::path>& files = files_by_run[is_file          ? identity.run_id
                                                  : run.id.empty() ? run.folder.string()
                                                                   : run.id];
      files.insert(files.end(), run.files.begin(), run.files.end());
      if (is_file) continue;
      const int64_t start_ns = identity.process ? identity.process->run_start_ns : run.start_ns;
      const bool is_named = !options.run.empty();
      for (std::string& sentence :
           input::unread_in_run_folder(run.folder, start_ns, is_named ? run.start_ns : INT64_MAX))
        unread.insert(std::move(sentence));
    }
    if (options.run.empty() && runs[0].folder != path) {
      for (std::string& sentence : input::unread_under(path, runs.back().start_ns)) unread.insert(std::move(sentence));
    }
  }
  for (const auto& [id, files] : files_by_run) result.runs.push_back(load_files(files, options));
  result.unread.assign(unread.begin(), unread.end());
  return result;
}

bool is_snapshot(const std::string& path) {
  std::error_code error;
  if (fs::is_directory(path, error)) {
    const std::vector<input::RunFiles> runs = input::runs_in(path);
    return !runs.empty() && runs[0].snapshot;
  }
  return fs::is_regular_file(path, error) && report::identify_report(path).value_or(report::ReportIdentity{}).snapshot;
}

Sides load_sides(const SidePaths& paths, const input::LoadOptions& options) {
  const bool listed = !paths.before.empty() || !paths.after.empty();
  if (listed ? paths.before.empty() || paths.after.empty() || !paths.paths.empty() : paths.paths.size() > 2) {
    throw InputError("name two runs, or give each side's runs after --before and --after");
  }
  if (listed)
    return {load_side(paths.before, paths.all_runs, options), load_side(paths.after, paths.all_runs, options)};
  if (paths.paths.size() == 2)
    return {load_side({paths.paths[0]}, paths.all_runs, options), load_side({paths.paths[1]}, paths.all_runs, options)};

  const std::string folder = paths.paths.empty() ? kDefaultFolder : paths.paths[0];
  const std::vector<input::RunFiles> runs = find_runs(folder, kRecentFolders);
  if (runs.size() < 2) throw InputError(folder + " holds only one run; record another, or name two");
  const auto side = [&](const input::RunFiles& run) {
    Side result{run.folder.string() + (runs[0].folder == runs[1].folder ? ", run " + name_of(run) : "")};
    result.runs.push_back(load_files(run.files, options));
    return result;
  };
  return {side(runs[1]), side(runs[0])};
}

}  // namespace hperf::cli
