#include "collector/analysis/suggest.h"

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
      if (at(function).kind != FunctionKind::kFunction || at(function).costs.calls == 0) continue;
      functions_.push_back(function);
      if (is_worth_timing(function)) worthy_spellings_ += widest_spelling(at(function)) + '\n';
    }
  }

  void plan() {
    // The build may have left these out already, and the new flags take the place of its own.
    for (const char* folder : kSystemFolders) {
      const auto inside = [&](Index function) { return source_of(at(function)).find(folder) != std::string::npos; };
      if (std::none_of(functions_.begin(), functions_.end(), inside)) result_.exclusions.files.emplace_back(folder);
    }
    std::map<std::string, int64_t> system_calls;
    for (const Index function : functions_) {
      if (is_tiny(function)) result_.tiny_calls += at(function).costs.calls;
      if (is_tiny(function) && at(function).system) system_calls[file_part(at(function))] += at(function).costs.calls;
    }
    for (const auto& [folder, calls] : system_calls) {
      if (is_hot(calls)) exclude(folder, source_of, result_.exclusions.files);
    }
    for (const Index function : functions_) {
      if (dropped_[function] || !is_hot_and_tiny(function)) continue;
      const std::string part = name_part(at(function).name);
      if (!may_drop_a_worthy_function(part) && exclude(part, name_of, result_.exclusions.names)) continue;
      exclude(file_part(at(function)), source_of, result_.exclusions.files);
    }
    for (const Index function : functions_) {
      const int64_t calls = at(function).costs.calls;
      if (dropped_[function]) {
        result_.dropped.push_back(function);
        result_.dropped_calls += calls;
      } else if (is_hot_and_tiny(function)) {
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
    // The calls of a function that lost its hooks are not all known, but it lost them for being tiny.
    return at(function).unhooked ||
           static_cast<double>(costs.total_ns) < kTinyInHooks * result_.call_cost_ns * static_cast<double>(costs.calls);
  }

  bool is_hot_and_tiny(Index function) const {
    return at(function).unhooked || (is_tiny(function) && is_hot(at(function).costs.calls));
  }
  bool is_worth_timing(Index function) const { return !at(function).system && !is_tiny(function); }
  bool may_drop_a_worthy_function(const std::string& part) const {
    return worthy_spellings_.find(part) != std::string::npos;
  }

  // Adds a part to a list, unless it would also drop a function of the user's that is worth timing.
  bool exclude(const std::string& part, std::string (*text_of)(const Function&), std::vector<std::string>& list) {
    if (part.empty()) return false;
    std::vector<Index> hit;
    for (const Index function : functions_) {
      if (dropped_[function] || text_of(at(function)).find(part) == std::string::npos) continue;
      if (is_worth_timing(function)) return false;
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
  std::string worthy_spellings_;
};

}  // namespace

Suggestion suggest_instrumentation(const Profile& profile) {
  Suggestion result{.calls = overall_costs(profile).calls,
                    .filtered_calls = filtered_calls(profile),
                    .call_cost_ns = call_cost_ns(profile),
                    .program_ns = own_running_ns(profile)};
  if (!overhead_ns(profile)) throw InputError("these reports do not say what their hooks cost");
  Planner(profile, result).plan();
  return result;
}

bool has_tiny_functions_to_drop(const Profile& profile) {
  const Suggestion suggestion = suggest_instrumentation(profile);
  return !suggestion.dropped.empty() || !suggestion.unnameable.empty();
}

}  // namespace hperf::analysis
