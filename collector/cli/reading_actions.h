// What the reading commands do, apart from how their arguments are parsed.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "collector/analysis/selection.h"
#include "collector/cli/loading.h"

namespace hperf {

struct ReadingRequest {
  std::vector<std::string> paths;
  LoadOptions load;
  std::optional<size_t> top;
  bool json = false;
};

using ReportRequest = ReadingRequest;

struct ExportRequest : ReadingRequest {
  std::string format;
  std::string metric = "self-ns";
  size_t max_depth = 1000;
  std::string output;
};

void run_report(const ReportRequest& request);
void run_export(ExportRequest request);

}  // namespace hperf
