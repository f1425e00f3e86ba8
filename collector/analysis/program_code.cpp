#include "collector/analysis/program_code.h"

#include <algorithm>
#include <deque>
#include <map>

#include "collector/disassembly/hook_sites.h"
#include "collector/disassembly/tail_calls.h"
#include "collector/support/error.h"
#include "collector/support/folder.h"
#include "collector/support/text.h"
#include "collector/symbols/source_names.h"

namespace hperf::analysis {

struct IdleCode {
  symbols::Binary* binary;
  const symbols::Symbol* symbol;  // Null if it was inlined,
  Dwarf_Die entry;                // and then this describes it.
};

namespace {

// By path, with the build id if it is known. Older reports name only the modules of their functions.
std::map<std::string, std::string> modules_of(const Profile& profile) {
  std::map<std::string, std::string> modules;
  for (const Process& process : profile.processes) {
    for (const Module& module : process.modules) modules.emplace(module.path, module.build_id);
  }
  for (const Function& function : profile.functions) {
    if (!function.system && !function.module.empty()) modules.emplace(function.module, "");
  }
  return modules;
}

bool has_hooks(const IdleCode& code) {
  if (code.symbol == nullptr) return false;
  const uint64_t start = code.symbol->address;
  return std::ranges::any_of(disassembly::find_hook_sites(*code.binary->file(), start, start + 1),
                             [&](const disassembly::FoundSite& site) {
                               return site.is_enter && (site.is_indirect || site.function == start);
                             });
}

bool only_frees(std::string_view symbol) { return symbol == "free" || starts_with_any(symbol, {"_ZdlPv", "_ZdaPv"}); }

}  // namespace

struct ProgramCode::Files {
  symbols::PathPool paths;
  std::deque<symbols::Binary> binaries;
  std::vector<IdleCode> idle;
};

ProgramCode::ProgramCode(const Profile& profile) : profile_(profile), files_(std::make_unique<Files>()) {
  for (const auto& [path, build_id] : modules_of(profile)) {
    const std::unique_ptr<symbols::ElfFile> file = symbols::ElfFile::open(path);
    if (file && (build_id.empty() ? written_ns(path) <= profile.end_ns : hexadecimal(file->build_id()) == build_id)) {
      symbols::LoadedModule module = symbols::program_in(*file);
      module.path = path;
      files_->binaries.emplace_back(module, "", files_->paths);
    } else {
      changed_files_.push_back(path);
    }
  }
}

ProgramCode::~ProgramCode() = default;

std::set<std::string> ProgramCode::source_files() {
  std::set<std::string> paths;
  for (symbols::Binary& binary : files_->binaries) {
    for (const std::string_view path : binary.debug_info().source_files()) paths.emplace(path);
  }
  return paths;
}

std::set<std::string> ProgramCode::build_folders() {
  std::set<std::string> paths;
  for (symbols::Binary& binary : files_->binaries) {
    for (const std::string_view path : binary.debug_info().build_folders()) paths.emplace(path);
  }
  return paths;
}

const Profile& ProgramCode::idle() {
  if (idle_) return *idle_;
  std::vector<Function>& functions = idle_.emplace().functions;
  for (symbols::Binary& binary : files_->binaries) {
    if (binary.file() == nullptr) continue;
    std::set<uint64_t> ran;
    std::set<std::string> signatures;
    for (const Function& function : profile_.functions) {
      if (function.module != binary.path()) continue;
      if (function.address) ran.insert(*function.address);
      signatures.insert(function.signature);
    }
    const auto add = [&](symbols::FunctionName name, const IdleCode& code) {
      signatures.insert(name.signature);
      functions.push_back({.name = std::move(name.name), .signature = std::move(name.signature)});
      files_->idle.push_back(code);
    };
    for (const symbols::Symbol& symbol : binary.table().all()) {
      if (ran.contains(symbol.address)) {
        signatures.insert(symbols::demangle(symbol.name).signature);  // Of folded functions, any may have run.
      } else if (binary.table().original(symbol)->address == symbol.address) {
        add(symbols::demangle(symbol.name), {&binary, &symbol, {}});
      }
    }
    for (const Dwarf_Die& entry : binary.debug_info().inlined_functions()) {
      symbols::FunctionName name = symbols::inlined_name(binary, entry, 0);
      if (!signatures.contains(name.signature)) add(std::move(name), {&binary, nullptr, entry});
    }
  }
  return *idle_;
}

const Function& ProgramCode::locate(Index idle_function) {
  const IdleCode& code = files_->idle[idle_function];
  Function& function = idle_->functions[idle_function];
  if (function.line != 0) return function;
  symbols::DebugInfo& info = code.binary->debug_info();
  const symbols::SourceLine place =
      code.symbol != nullptr ? info.definition_at(code.symbol->address) : info.definition_of(code.entry);
  function.file = place.file;
  function.line = static_cast<int32_t>(place.line);
  return function;
}

void ProgramCode::require_visible(Index idle_function, const Quantity& quantity) {
  const IdleCode& code = files_->idle[idle_function];
  const Function& function = locate(idle_function);
  const auto refuse = [&](const std::string& cause) {
    throw InputError("the run does not show " + function.name + ", but it may have run unseen: " + cause);
  };
  if (has_hooks(code)) {
    if (std::ranges::any_of(profile_.threads, [](const Thread& thread) { return thread.filtered_calls > 0; }))
      refuse("HPERF_INCLUDE or HPERF_EXCLUDE hid some calls");
    return;
  }
  const MetricDefinition& metric = quantity.metric;
  if (metric.source == Source::kCalls || metric.is_timed() || (quantity.with_callees && has_timed_calls(profile_)))
    refuse("it was not built with -finstrument-functions");
  if (function.line == 0) refuse("it was built without -g, and may have been inlined");
  if (code.symbol != nullptr &&
      !std::ranges::all_of(disassembly::find_tail_calls(*code.binary, *code.symbol), only_frees))
    refuse("it ends in a jump to another function; build it with -fno-optimize-sibling-calls");
}

}  // namespace hperf::analysis
