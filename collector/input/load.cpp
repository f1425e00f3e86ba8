#include "collector/input/load.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "collector/input/merger.h"
#include "collector/input/plain_totals.h"
#include "collector/input/report_reader.h"
#include "collector/input/timeline_builder.h"
#include "collector/support/error.h"
#include "collector/support/pattern.h"
#include "collector/support/units.h"

namespace hperf {
namespace {

constexpr size_t kMaxWarnings = 10;

bool is_selected(const Report& report, const LoadOptions& options) {
  const Process& process = report.process;
  const std::string program = std::filesystem::path(process.program).filename();
  return (options.thread.empty() || options.thread == std::to_string(report.thread.id) ||
          matches(options.thread, report.thread.name) || (options.thread == "main" && report.thread.main)) &&
         (options.process.empty() || (process.pid && options.process == std::to_string(*process.pid)) ||
          matches(options.process, program)) &&
         (options.image.empty() || options.image == process.image_id) &&
         (!options.rank || options.rank == process.rank);
}

class Loader {
 public:
  explicit Loader(const LoadOptions& options) : options_(options), merger_(options, memory_) {}

  void read(const std::filesystem::path& path) {
    std::error_code ignored;
    const std::filesystem::path real = canonical(path, ignored);
    if (!real.empty() && !paths_.insert(real).second) return;
    Report report = read_report(path, options_, memory_);
    run_starts_[report.run_id][report.process.rank].insert(report.run_start_ns);
    if (!report.has_totals) {
      plain_.push_back(std::move(report));
    } else if (!is_repeat(report)) {
      if (options_.timelines) build_timeline(report);
      add(std::move(report));
    }
  }

  Profile finish() {
    total_plain_reports(std::move(plain_), memory_, [this](Report report) { add(std::move(report)); });
    if (merger_.empty() && !options_.image.empty())
      throw InputError("the two are not of the same process, so nothing can have grown between them");
    if (merger_.empty())
      throw InputError("no thread matches --thread, --process or --rank; `hperf report --threads` lists them");
    Profile profile = merger_.finish();
    if (warnings_.size() > kMaxWarnings) {
      const auto more = static_cast<int64_t>(warnings_.size() - kMaxWarnings);
      warnings_.resize(kMaxWarnings);
      warnings_.push_back("and " + count_of(more, "more warning"));
    }
    if (const size_t runs = count_runs(); runs > 1)
      warnings_.push_back(fmt::format("these are {} different runs, summed as if they were one", runs));
    profile.files.assign(paths_.begin(), paths_.end());
    profile.warnings.insert(profile.warnings.begin(), warnings_.begin(), warnings_.end());
    return profile;
  }

 private:
  struct Sighting {
    std::filesystem::path path;
    int64_t end_ns;
  };

  // A rank starts once in a run.
  size_t count_runs() const {
    size_t runs = 0;
    for (const auto& [id, ranks] : run_starts_) {
      size_t most = 0;
      for (const auto& [rank, starts] : ranks) most = std::max(most, starts.size());
      runs += most;
    }
    return runs;
  }

  bool is_repeat(const Report& report) {
    const auto [entry, added] =
        threads_.try_emplace({report.run_id, report.process.image_id, report.thread.id, report.thread.start_ns},
                             Sighting{report.path, report.process.end_ns});
    const auto [image, new_image] =
        images_.try_emplace({report.run_id, report.process.image_id}, Sighting{report.path, report.process.end_ns});
    if (image->second.end_ns != report.process.end_ns) {
      throw InputError(
          fmt::format("{} and {} show one process at two moments, so their sum would count calls twice; name one, or "
                      "compare them with `hperf diff`",
                      image->second.path.string(), report.path.string()));
    }
    if (!added)
      warnings_.push_back(report.path.string() + ": it is a copy of " + entry->second.path.string() + "; counted once");
    return !added;
  }

  void add(Report report) {
    for (const std::string& warning : report.warnings) warnings_.push_back(report.path.string() + ": " + warning);
    if (!report.redundant && is_selected(report, options_)) merger_.add(std::move(report));
  }

  const LoadOptions& options_;
  MemoryAllowance memory_;
  Merger merger_;
  std::vector<Report> plain_;
  std::set<std::filesystem::path> paths_;
  std::map<std::string, std::map<std::optional<int64_t>, std::set<int64_t>>> run_starts_;  // By run-id and rank.
  std::map<std::tuple<std::string, std::string, int64_t, int64_t>, Sighting> threads_;
  std::map<std::pair<std::string, std::string>, Sighting> images_;
  std::vector<std::string> warnings_;
};

}  // namespace

Profile load_reports(const std::vector<std::filesystem::path>& files, const LoadOptions& options) {
  Loader loader(options);
  for (const std::filesystem::path& path : files) loader.read(path);
  return loader.finish();
}

}  // namespace hperf
