// Other tools' formats.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "collector/analysis/stacks.h"
#include "collector/model/metric.h"
#include "collector/model/profile.h"
#include "collector/support/output_file.h"

namespace hperf::exports {

struct Export {
  const Profile& profile;
  Metric metric;  // The one to write, or to show first in a format that holds them all.
  size_t max_depth = 0;
  Index deeper = kNone;  // The marker that stands for what lies below `max_depth`.

  CallTree limited(const CallTree& tree) const { return limit_depth(tree, max_depth, deeper); }
  // Of a sample or a wait, innermost first.
  std::vector<analysis::PathStep> limited_path(const Stack& stack) const;
};

struct ExportFormat {
  std::string name;
  void (*write)(const Export&, OutputFile&) = nullptr;
  bool needs_timelines = false;
  bool needs_thread_trees = false;
  bool has_one_metric = false;
  bool binary = false;
};

const std::vector<ExportFormat>& export_formats();

void write_callgrind(const Export& what, OutputFile& out);
void write_chrome(const Export& what, OutputFile& out);
void write_csv(const Export& what, OutputFile& out);
void write_folded(const Export& what, OutputFile& out);
void write_pprof(const Export& what, OutputFile& out);
void write_speedscope(const Export& what, OutputFile& out);

// pprof and speedscope differ only in their word for a plain number.
const char* unit_word(Unit unit, const char* for_numbers);

// Other tools merge functions by name and print names as they are, so these are distinct and printable.
std::vector<std::string> exported_names(const Profile& profile);

}  // namespace hperf::exports
