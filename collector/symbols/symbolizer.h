// From run-time addresses to functions and source lines.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "agent/format/units.h"
#include "collector/symbols/demangle.h"
#include "collector/symbols/loaded_file.h"
#include "collector/symbols/origin.h"
#include "collector/symbols/source_line.h"

namespace hperf::symbols {

// An index in Symbols::functions.
using FunctionId = uint32_t;

struct NamedFunction : FunctionName {
  SourceLine definition;
  std::string_view module;  // empty for code outside any
  std::optional<uint64_t> address;
  Origin origin = Origin::kUser;  // of its module
  bool system = false;
};

struct SourceFrame {
  FunctionId function;
  SourceLine line;
  bool inlined;
};

class OpenBinaries;

struct SymbolRequest {
  std::vector<format::CodeAddress> entries;  // of functions
  std::vector<format::CodeAddress> returns;  // from calls, or one past the address of a sample
  std::vector<format::CodeAddress> variables;
  bool with_sources = true;
  std::function<void(double)> show_progress = [](double) {};  // gets the share that is done
  OpenBinaries* binaries = nullptr;                           // to share with other requests
};

struct Symbols {
  // Each once, however many addresses, clones, inlined copies and loadings it has.
  std::vector<NamedFunction> functions;
  std::vector<FunctionId> of_entry;
  std::vector<std::vector<SourceFrame>> of_return;  // innermost first, and never empty
  std::vector<std::string> of_variable;
  std::vector<std::string> notes;  // why names are missing or shared
  std::shared_ptr<PathPool> paths;
};

// `proc_folder` is the process's folder under /proc while it lives, else empty.
Symbols symbolize(const std::vector<LoadedModule>& modules, const std::string& proc_folder,
                  const SymbolRequest& request);

// The source files of a program or library as it is now, by its debug data. None if that cannot be read.
std::set<std::string> compiled_files_of(const std::string& path);

}  // namespace hperf::symbols
