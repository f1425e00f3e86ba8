// What the reading commands do, apart from how their arguments are parsed.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "collector/cli/loading.h"
#include "collector/text/views.h"

namespace hperf::cli {

struct ReadingRequest {
  std::vector<std::string> paths;
  input::LoadOptions load;
  std::optional<size_t> top;
  bool json = false;
};

struct Suppressions {
  std::vector<std::string> patterns;
  std::vector<std::string> files;
};

// With those of the files. Throws InputError.
std::vector<std::string> patterns_of(const Suppressions& suppressions);

struct ReportRequest : ReadingRequest {
  analysis::FunctionChoice selection;
  bool no_fold = false;
  bool threads = false;
  bool lines = false;
  bool tree = false;
  text::TreeView tree_view;
  std::string function;
  Suppressions suppressions;
};

struct SlowRequest : ReadingRequest {
  std::string function;
  std::string over;
  std::optional<size_t> groups;
};

struct WaitsRequest : ReadingRequest {
  bool stacks = false;
};

struct HeapRequest : ReadingRequest {
  std::string by = "site";
  text::HeapView view;
  std::vector<std::string> wrappers;
  Suppressions suppressions;
};

struct DiffRequest : ReadingRequest {
  SidePaths sides;
  bool html = false;
  std::string output;
  bool no_fold = false;
};

struct ExportRequest : ReadingRequest {
  std::string format;
  std::string metric;
  size_t max_depth = 1000;
  bool arguments = false;
  std::string output;
};

struct SuggestRequest : ReadingRequest {
  std::string flags_for;
};

void run_report(ReportRequest request);
void run_slow(SlowRequest request);
void run_waits(const WaitsRequest& request);
void run_heap(HeapRequest request);
void run_diff(DiffRequest request);
void run_export(ExportRequest request);
void run_suggest(const SuggestRequest& request);

}  // namespace hperf::cli
