#include "collector/exports/exports.h"

#include "collector/analysis/names.h"
#include "collector/support/text.h"

namespace hperf::exports {

const std::vector<ExportFormat>& export_formats() {
  static const std::vector<ExportFormat> formats = {
      {.name = "folded", .write = write_folded},
      {.name = "chrome", .write = write_chrome, .needs_timelines = true},
      {.name = "speedscope", .write = write_speedscope, .needs_thread_trees = true},
      {.name = "pprof", .write = write_pprof, .needs_thread_trees = true, .binary = true},
      {.name = "callgrind", .write = write_callgrind},
      {.name = "csv", .write = write_csv},
  };
  return formats;
}

std::vector<std::string> exported_names(const Profile& profile) {
  std::vector<std::string> names = analysis::distinct_names(profile);
  for (std::string& name : names) name = printable(name);
  return names;
}

}  // namespace hperf::exports
