#include "collector/analysis/names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <set>
#include <unordered_map>

#include "collector/support/error.h"
#include "collector/support/pattern.h"
#include "collector/support/text.h"
#include "collector/symbols/names.h"
#include "collector/symbols/shown_name.h"

namespace hperf::analysis {
namespace {

constexpr size_t kLongestHelpfulSignature = 100;

// Gives the names that are still shared the form that `longer` makes, if that tells some of them apart.
void tell_apart(std::vector<std::string>& names, const std::function<std::string(size_t)>& longer) {
  std::unordered_map<std::string, std::vector<size_t>> owners;
  for (size_t function = 0; function < names.size(); ++function) owners[names[function]].push_back(function);
  for (const auto& [name, functions] : owners) {
    if (functions.size() == 1) continue;
    std::vector<std::string> forms;
    forms.reserve(functions.size());
    for (const size_t function : functions) forms.push_back(longer(function));
    if (std::adjacent_find(forms.begin(), forms.end(), std::not_equal_to<>()) == forms.end()) continue;
    for (size_t at = 0; at < forms.size(); ++at) names[functions[at]] = forms[at];
  }
}

size_t common_start(const std::string& a, const std::string& b) {
  return std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
}

}  // namespace

std::vector<std::string> distinct_names(const Profile& profile) {
  const std::vector<Function>& functions = profile.functions;
  std::vector<std::string> names;
  names.reserve(functions.size());
  for (const Function& function : functions)
    names.push_back(function.name.empty() ? "[unnamed]" : display_name(function));
  tell_apart(names, [&](size_t at) {
    const bool helps = names[at] == functions[at].name && functions[at].signature.size() <= kLongestHelpfulSignature;
    return helps ? functions[at].signature : names[at];
  });
  tell_apart(names, [&](size_t at) {
    const Function& function = functions[at];
    const std::string place =
        symbols::short_location(function.file.empty() ? function.module : function.file, function.line);
    return place.empty() ? names[at] : fmt::format("{} ({})", names[at], place);
  });
  std::unordered_map<std::string, int> seen;
  for (std::string& name : names) {
    if (const int number = ++seen[name]; number > 1) name += fmt::format(" #{}", number);
  }
  return names;
}

namespace {

bool is_whole_name(const std::string& wanted, const Function& function, const std::string& shown) {
  return function.signature == wanted || shown == wanted || symbols::spells(wanted, function.name) ||
         symbols::spells(wanted, display_name(function));
}

std::vector<Index> search_functions(const Profile& profile, const std::vector<std::string>& shown,
                                    const std::string& wanted) {
  const std::function<bool(const Function&, const std::string&)> tests[] = {
      [&](const Function& function, const std::string& name) { return is_whole_name(wanted, function, name); },
      [&](const Function& function, const std::string& name) {
        return symbols::spells_end(wanted, function.name) || symbols::spells_end(wanted, name);
      },
      [&](const Function& function, const std::string& name) {
        return matches(wanted, function.name) || matches(wanted, name);
      },
  };
  std::vector<Index> found;
  for (const auto& test : tests) {
    for (size_t at = 0; at < shown.size(); ++at) {
      if (test(profile.functions[at], shown[at])) found.push_back(static_cast<Index>(at));
    }
    if (!found.empty()) break;
  }
  return found;
}

}  // namespace

std::vector<Index> find_functions(const Profile& profile, const std::string& wanted) {
  return search_functions(profile, distinct_names(profile), wanted);
}

FunctionFinder::FunctionFinder(const Profile& profile) : profile_(profile), shown_(distinct_names(profile)) {
  for (Index at = 0; at < std::ssize(shown_); ++at) {
    const Function& function = profile.functions[at];
    for (const std::string& name : {function.name, function.signature, display_name(function), shown_[at]}) {
      std::vector<Index>& namesakes = by_plain_name_[symbols::without_template_arguments(name)];
      if (namesakes.empty() || namesakes.back() != at) namesakes.push_back(at);
    }
  }
}

std::vector<Index> FunctionFinder::find(const std::string& wanted) const {
  const auto namesakes = by_plain_name_.find(symbols::without_template_arguments(wanted));
  std::vector<Index> found = namesakes != by_plain_name_.end() ? namesakes->second : std::vector<Index>();
  std::erase_if(found, [&](Index at) { return !is_whole_name(wanted, profile_.functions[at], shown_[at]); });
  return found.empty() ? search_functions(profile_, shown_, wanted) : found;
}

std::vector<Index> require_functions(const Profile& profile, const std::string& wanted) {
  if (wanted == "[runtime]") {
    throw InputError("[runtime] is a sum of the standard library's functions; `hperf report --no-fold` names them");
  }
  std::vector<Index> found = find_functions(profile, wanted);
  if (!found.empty()) return found;
  const std::string sought = lower_case(wanted);
  std::set<std::string> similar;
  for (const Function& function : profile.functions) {
    const std::string name = lower_case(function.name);
    const bool close =
        name.find(sought) != std::string::npos || common_start(name, sought) > std::max<size_t>(3, sought.size() / 2);
    if (close && similar.size() < 3 && !is_plumbing(function)) similar.insert(function.name);
  }
  throw InputError(fmt::format("no function or scope named \"{}\" ran; ", wanted) +
                   (similar.empty() ? "`hperf report --top 0` lists those that did"
                                    : fmt::format("did you mean {}?", fmt::join(similar, " or "))));
}

}  // namespace hperf::analysis
