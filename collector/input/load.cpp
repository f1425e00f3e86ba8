#include "collector/input/load.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "collector/importer/plain_reports.h"
#include "collector/input/merger.h"
#include "collector/report/report_reader.h"
#include "collector/support/error.h"
#include "collector/support/pattern.h"
#include "collector/support/units.h"
#include "collector/totals/profile_thread.h"

namespace hperf::input {
namespace {

constexpr size_t kMaxWarnings = 10;

bool is_selected(const ThreadProfile& part, const LoadOptions& options) {
  const Process& process = part.process;
  const std::string program = std::filesystem::path(process.program).filename();
  return (options.thread.empty() || options.thread == std::to_string(part.thread.id) ||
          matches(options.thread, part.thread.name) || (options.thread == "main" && part.thread.main)) &&
         (options.process.empty() || (process.pid && options.process == std::to_string(*process.pid)) ||
          matches(options.process, program)) &&
         (options.image.empty() || options.image == process.image_id) &&
         (!options.rank || options.rank == process.rank);
}

Profile finish_selection(Merger& merger, const LoadOptions& options) {
  if (!merger.empty()) return merger.finish();
  throw InputError(options.image.empty()
                       ? "no thread matches --thread, --process or --rank; `hperf report --threads` lists them"
                       : "the two are not of the same process, so nothing can have grown between them");
}

class Loader {
 public:
  Loader(const LoadOptions& options, const Reading* earlier) : options_(options), merger_(options, memory_) {
    if (earlier != nullptr) since_.emplace(*earlier, SinceOptions{.raw = options.raw});
  }

  void read(const std::filesystem::path& path) {
    std::error_code ignored;
    const std::filesystem::path real = canonical(path, ignored);
    if (!real.empty() && !paths_.insert(real).second) return;
    report::Report report = report::read_report(path, {options_.raw, options_.timelines || since_}, memory_);
    run_starts_[report.profile.run_id][report.profile.process.rank].insert(report.profile.process.run_start_ns);
    if (!report.has_totals) {
      plain_.push_back(std::move(report));
    } else if (!is_repeat(report)) {
      add(std::move(report));
    }
  }

  Profile finish() {
    for (report::Report& report : importer::import_plain_reports(std::move(plain_), memory_)) add(std::move(report));
    if (since_) {
      since_->require_common_run();
      for (ThreadProfile& sum : since_->cut_sums()) merge(std::move(sum));
    }
    Profile profile = finish_selection(merger_, options_);
    if (since_) since_->finish(profile);
    if (warnings_.size() > kMaxWarnings) {
      const auto more = static_cast<int64_t>(warnings_.size() - kMaxWarnings);
      warnings_.resize(kMaxWarnings);
      warnings_.push_back("and " + count_of(more, "more warning"));
    }
    if (const size_t runs = count_runs(); runs > 1)
      warnings_.push_back(fmt::format("these are {} different runs, summed as if they were one", runs));
    profile.folder = folder_;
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

  bool is_repeat(const report::Report& report) {
    const auto [entry, added] = threads_.try_emplace({report.profile.run_id, report.profile.process.image_id,
                                                      report.profile.thread.id, report.profile.thread.start_ns},
                                                     Sighting{report.path, report.profile.process.end_ns});
    const auto [image, new_image] = images_.try_emplace({report.profile.run_id, report.profile.process.image_id},
                                                        Sighting{report.path, report.profile.process.end_ns});
    if (image->second.end_ns != report.profile.process.end_ns) {
      throw InputError(
          fmt::format("{} and {} show one process at two moments, so their sum would count calls twice; name one, or "
                      "compare them with `hperf diff`",
                      image->second.path.string(), report.path.string()));
    }
    if (!added)
      warnings_.push_back(report.path.string() + ": it is a copy of " + entry->second.path.string() + "; counted once");
    return !added;
  }

  void add(report::Report report) {
    for (const std::string& warning : report.warnings) warnings_.push_back(report.path.string() + ": " + warning);
    if (!report.has_totals) return;
    if (merger_.empty()) folder_ = report.path.parent_path();
    std::optional<ThreadProfile> part = since_ ? since_->cut(std::move(report.profile)) : std::move(report.profile);
    if (part) reading_file(report.path, [&] { merge(std::move(*part)); });
  }

  void merge(ThreadProfile part) {
    if (is_selected(part, options_)) merger_.add(std::move(part));
  }

  const LoadOptions& options_;
  report::MemoryAllowance memory_;
  Merger merger_;
  std::optional<Since> since_;
  std::string folder_;
  std::vector<report::Report> plain_;
  std::set<std::filesystem::path> paths_;
  std::map<std::string, std::map<std::optional<int64_t>, std::set<int64_t>>> run_starts_;  // By run-id and rank.
  std::map<std::tuple<std::string, std::string, int64_t, int64_t>, Sighting> threads_;
  std::map<std::pair<std::string, std::string>, Sighting> images_;
  std::vector<std::string> warnings_;
};

}  // namespace

Profile load_reports(const std::vector<std::filesystem::path>& files, const LoadOptions& options,
                     const Reading* earlier) {
  Loader loader(options, earlier);
  for (const std::filesystem::path& path : files) loader.read(path);
  return loader.finish();
}

Reading read_snapshots(const std::vector<std::filesystem::path>& files, bool raw) {
  report::MemoryAllowance memory;
  Reading reading;
  struct Seen {
    int64_t end_ns;
    int64_t threads_left;
  };
  std::map<std::string, Seen> images;
  for (const std::filesystem::path& path : std::set(files.begin(), files.end())) {
    ThreadProfile part = report::read_report(path, {raw, false}, memory).profile;
    if (!part.snapshot)
      throw InputError(path.string() + " is not of a snapshot; --since takes a folder that `hperf snapshot` printed");
    Seen& seen =
        images.try_emplace(part.process.image_id, Seen{part.process.end_ns, part.process.threads}).first->second;
    if (seen.end_ns != part.process.end_ns) throw InputError("--since takes only one snapshot of each process");
    --seen.threads_left;
    reading.push_back(std::make_shared<ThreadProfile>(std::move(part)));
  }
  // A thread that is missing would seem to have done all its work since.
  for (const auto& [id, seen] : images) {
    if (seen.threads_left > 0)
      throw InputError("the snapshot lacks the reports of " + count_of(seen.threads_left, "thread") +
                       "; give --since its whole folder");
  }
  return reading;
}

Profile load_reading(const Reading& reading, const LoadOptions& options, const Reading* earlier,
                     bool keeps_live_blocks) {
  report::MemoryAllowance memory = report::MemoryAllowance::unlimited();
  Merger merger(options, memory);
  if (earlier == nullptr) {
    for (const auto& part : reading) merger.add(*part);
    return merger.finish();
  }
  Since since(*earlier, {options.raw, keeps_live_blocks});
  for (const auto& part : reading) {
    if (since.skip_if_same(*part)) continue;
    if (std::optional<ThreadProfile> rest = since.cut(*part)) merger.add(std::move(*rest));
  }
  for (ThreadProfile& sum : since.cut_sums()) merger.add(std::move(sum));
  if (merger.empty()) return load_reading(reading, options);  // it has run another program, of another run
  Profile profile = merger.finish();
  since.finish(profile);
  return profile;
}

Profile load_image(const totals::NamedImage& image, const LoadOptions& options) {
  report::MemoryAllowance memory = report::MemoryAllowance::unlimited();
  Merger merger(options, memory);
  for (size_t thread = 0; thread < image.capture.threads.size(); ++thread) {
    ThreadProfile part = totals::profile_thread(image, thread);
    if (is_selected(part, options)) merger.add(std::move(part));
  }
  return finish_selection(merger, options);
}

}  // namespace hperf::input
