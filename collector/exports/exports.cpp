#include "collector/exports/exports.h"

#include "collector/analysis/names.h"
#include "collector/support/text.h"

namespace hperf::exports {

std::vector<analysis::PathStep> Export::limited_path(const Stack& stack) const {
  std::vector<analysis::PathStep> path = analysis::path_with_lines(profile, stack);
  if (path.size() <= max_depth) return path;
  path.erase(path.begin(), path.end() - static_cast<ptrdiff_t>(max_depth) - 1);
  path[0] = {deeper};
  return path;
}

const std::vector<ExportFormat>& export_formats() {
  static const std::vector<ExportFormat> formats = {
      {.name = "folded", .write = write_folded, .has_one_metric = true},
      {.name = "chrome", .write = write_chrome, .needs_timelines = true},
      {.name = "speedscope", .write = write_speedscope, .needs_thread_trees = true, .has_one_metric = true},
      {.name = "pprof", .write = write_pprof, .needs_thread_trees = true, .binary = true},
      {.name = "callgrind", .write = write_callgrind},
      {.name = "csv", .write = write_csv},
  };
  return formats;
}

const char* unit_word(Unit unit, const char* for_numbers) {
  return unit == Unit::kNanoseconds ? "nanoseconds" : unit == Unit::kBytes ? "bytes" : for_numbers;
}

std::vector<std::string> exported_names(const Profile& profile) {
  std::vector<std::string> names = analysis::distinct_names(profile);
  for (std::string& name : names) name = printable(name);
  return names;
}

}  // namespace hperf::exports
