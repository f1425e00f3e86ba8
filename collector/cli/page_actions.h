// The commands that write a page.
#pragma once

#include <string>

#include "collector/analysis/diff.h"
#include "collector/cli/reading_actions.h"

namespace hperf::cli {

struct ViewRequest : ReadingRequest {
  std::string output;
  bool no_source = false;
  std::vector<std::string> source_folders;
  bool arguments = false;
};

void run_view(ViewRequest request);

// Without an `output` the page goes into the later run's folder, and is opened.
void publish_diff(const analysis::Diff& diff, const Sides& sides, const std::string& output);

}  // namespace hperf::cli
