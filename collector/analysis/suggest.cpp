#include "collector/analysis/suggest.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "collector/analysis/overhead.h"
#include "collector/analysis/selection.h"
#include "collector/support/error.h"
#include "collector/symbols/names.h"
#include "collector/symbols/shown_name.h"

namespace hperf::analysis {
namespace {

constexpr double kTinyInHooks = 20;  // A call is tiny when the hooks add over a twentieth to it.
constexpr double kHotShare = 0.002;  // A function is hot when its hooks add this share to the program's time,
constexpr int64_t kHotCalls = 1000;  // and are run often enough to tell.
constexpr std::string_view kNameLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:";

// gcc looks for a part of its own spelling of a name, which has other template arguments and "{anonymous}", and of
// the path as it was included. So only the plain end of either is sure to be found.
std::string plain_end(const std::string& text, std::string_view also_allowed) {
  return text.substr(text.find_last_not_of(std::string(kNameLetters) + std::string(also_allowed)) + 1);
}

std::string name_part(const std::string& name) {
  return plain_end(std::string(symbols::without_last_template_arguments(name)), "");
}

// An inlined member of a template that the library instantiates has the library's address, and so no known source.
std::string source_of(const Function& function) {
  return function.file.empty() && function.name.starts_with("std::") ? "/usr/include" : function.file;
}

std::string name_of(const Function& function) { return function.name; }

std::string file_part(const Function& function) {
  for (const char* folder : {"/usr/include", "/usr/local/include", "/usr/lib/gcc"}) {
    if (source_of(function).starts_with(folder)) return folder;
  }
  if (!function.system) return plain_end(symbols::short_location(function.file, 0), ".+-");
  return plain_end(function.file.substr(0, function.file.rfind('/')), ".+-/");
}

class Planner {
 public:
  Planner(const Profile& profile, Suggestion& result)
      : profile_(profile), result_(result), dropped_(profile.functions.size()) {
    for (const Index function : select_functions(profile, {.sort = "calls"})) {
      if (at(function).kind == FunctionKind::kFunction && at(function).costs.calls > 0) functions_.push_back(function);
    }
  }

  void plan() {
    // The build may have left these out already, and the new flags take the place of its own.
    for (const std::string folder : {"/usr/include", "/usr/lib"}) {
      const auto inside = [&](Index function) { return source_of(at(function)).find(folder) != std::string::npos; };
      if (std::none_of(functions_.begin(), functions_.end(), inside)) result_.excluded_files.push_back(folder);
    }
    std::map<std::string, int64_t> system_calls;
    for (const Index function : functions_) {
      if (is_tiny(function)) result_.tiny_calls += at(function).costs.calls;
      if (is_tiny(function) && at(function).system) system_calls[file_part(at(function))] += at(function).costs.calls;
    }
    for (const auto& [folder, calls] : system_calls) {
      if (is_hot(calls)) exclude(folder, source_of, result_.excluded_files);
    }
    for (const Index function : functions_) {
      if (dropped_[function] || !is_tiny(function) || !is_hot(at(function).costs.calls)) continue;
      if (exclude(name_part(at(function).name), name_of, result_.excluded_names)) continue;
      exclude(file_part(at(function)), source_of, result_.excluded_files);
    }
    for (const Index function : functions_) {
      const int64_t calls = at(function).costs.calls;
      if (dropped_[function]) {
        result_.dropped.push_back(function);
        result_.dropped_calls += calls;
      } else if (is_tiny(function) && is_hot(calls)) {
        result_.unnameable.push_back(function);
      }
    }
  }

 private:
  const Function& at(Index function) const { return profile_.functions[function]; }
  bool is_hot(int64_t calls) const {
    return calls >= kHotCalls &&
           static_cast<double>(calls) * result_.call_cost_ns >= kHotShare * static_cast<double>(result_.program_ns);
  }
  bool is_tiny(Index function) const {
    const Costs& costs = at(function).costs;
    return static_cast<double>(costs.total_ns) < kTinyInHooks * result_.call_cost_ns * static_cast<double>(costs.calls);
  }

  // Adds a part to a list, unless it would also drop a function of the user's that is worth timing.
  bool exclude(const std::string& part, std::string (*text_of)(const Function&), std::vector<std::string>& list) {
    if (part.empty()) return false;
    std::vector<Index> hit;
    for (const Index function : functions_) {
      if (dropped_[function] || text_of(at(function)).find(part) == std::string::npos) continue;
      if (!at(function).system && !is_tiny(function)) return false;
      hit.push_back(function);
    }
    for (const Index function : hit) dropped_[function] = true;
    list.push_back(part);
    return true;
  }

  const Profile& profile_;
  Suggestion& result_;
  std::vector<Index> functions_;
  std::vector<bool> dropped_;
};

}  // namespace

Suggestion suggest_instrumentation(const Profile& profile) {
  const Costs costs = overall_costs(profile);
  if (costs.calls == 0)
    throw InputError("no instrumented function ran; build with -finstrument-functions -g and run again");
  Suggestion result{.calls = costs.calls, .program_ns = costs.self_ns};
  result.filtered_calls = filtered_calls(profile);
  result.call_cost_ns =
      static_cast<double>(call_overhead_ns(profile)) / static_cast<double>(costs.calls + result.filtered_calls);
  if (result.call_cost_ns == 0) throw InputError("these reports do not say what their hooks cost");
  Planner(profile, result).plan();
  return result;
}

std::string gcc_flags(const Suggestion& suggestion) {
  std::string flags = "-finstrument-functions";
  if (!suggestion.excluded_files.empty())
    flags += fmt::format(" -finstrument-functions-exclude-file-list={}", fmt::join(suggestion.excluded_files, ","));
  if (!suggestion.excluded_names.empty())
    flags += fmt::format(" -finstrument-functions-exclude-function-list={}", fmt::join(suggestion.excluded_names, ","));
  return flags;
}

std::string clang_flags() { return "-finstrument-functions-after-inlining"; }

}  // namespace hperf::analysis
