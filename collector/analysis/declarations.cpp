#include "collector/analysis/declarations.h"

#include <algorithm>

#include "collector/support/error.h"
#include "collector/symbols/names.h"

namespace hperf::analysis {
namespace {

std::string plain_name(std::string_view name) {
  return symbols::without_anonymous_namespaces(symbols::without_template_arguments(name));
}

std::string last_name(std::string_view name) { return std::string(symbols::scopes_of(plain_name(name)).back()); }

// Keeps those that pass, unless none does.
template <typename Item, typename Test>
void prefer(std::vector<Item>& items, Test test) {
  if (std::ranges::any_of(items, test)) std::erase_if(items, [&](const Item& item) { return !test(item); });
}

}  // namespace

Declarations::Declarations(const Profile& profile, ProgramCode& code) : profile_(profile), code_(code) {
  for (Index at = 0; at < std::ssize(profile.functions); ++at) {
    const Function& function = profile.functions[at];
    if (function.line > 0 && !function.system) by_line_.insert({{function.file, function.line}, at});
  }
}

// The line alone finds a lambda, and a function that a macro defines.
std::vector<Index> Declarations::defined_at(const SourcePlace& place) const {
  const std::vector<DeclaredName> names = declared_names(place.source, place.clause);
  const auto is_named = [&](Index at) {
    const std::string name = last_name(profile_.functions[at].name);
    return std::ranges::any_of(names, [&](const DeclaredName& declared) { return last_name(declared.name) == name; });
  };
  std::vector<Index> found;
  const auto end = by_line_.upper_bound({place.file, place.clause.last_line});
  for (auto entry = by_line_.lower_bound({place.file, place.clause.first_line}); entry != end; ++entry) {
    if (found.empty() || profile_.functions[found[0]].line == entry->first.second) found.push_back(entry->second);
  }
  prefer(found, is_named);
  if (place.is_newer_than_run || !place.clause.opens_block)
    std::erase_if(found, [&](Index at) { return !is_named(at); });
  return found;
}

std::vector<Declarations::Candidate> Declarations::named(const DeclaredName& declared, const SourcePlace& place) {
  if (by_last_name_.empty()) {
    for (const Profile* from : {&profile_, &code_.idle()}) {
      for (Index at = 0; at < std::ssize(from->functions); ++at) {
        const Function& function = from->functions[at];
        if (!function.system)
          by_last_name_.emplace(last_name(function.name), Candidate{&function, at, from == &profile_});
      }
    }
  }
  const std::string whole = place.clause.scopes + declared.name;
  std::vector<Candidate> found;
  for (auto [entry, end] = by_last_name_.equal_range(last_name(declared.name)); entry != end; ++entry) {
    const Candidate& candidate = entry->second;
    const Function& function = candidate.ran ? *candidate.function : code_.locate(candidate.index);
    const std::string name = plain_name(function.name);
    const std::optional<size_t> parameters = parameters_in(function.signature);
    // A macro or a using directive may have opened further scopes, and C's linkage has none.
    const bool fits = name == whole || name.ends_with("::" + whole) || function.signature == declared.name;
    if (fits && (!parameters || !declared.parameters || parameters == declared.parameters) &&
        (!place.clause.opens_block || function.file == place.file))
      found.push_back(candidate);
  }
  prefer(found, [&](const Candidate& one) { return plain_name(one.function->name) == whole; });
  prefer(found, [&](const Candidate& one) { return one.function->file == place.file; });
  prefer(found, [&](const Candidate& one) {
    return one.function->file == place.file && !place.is_newer_than_run &&
           one.function->line >= place.clause.first_line && one.function->line <= place.clause.last_line;
  });
  return found;
}

std::vector<Index> Declarations::idle_at(const SourcePlace& place) {
  std::vector<Index> found;
  if (!place.clause.opens_block || place.clause.opens_scope || place.is_newer_than_run) return found;
  for (Index at = 0; at < std::ssize(code_.idle().functions); ++at) {
    const Function& function = code_.locate(at);
    if (function.file == place.file && function.line >= place.clause.first_line &&
        function.line <= place.clause.last_line)
      found.push_back(at);
  }
  return found;
}

Declared Declarations::find(const SourcePlace& place) {
  Declared declared;
  if (!place.clause.opens_scope) declared.functions = defined_at(place);
  if (!declared.functions.empty()) return declared;
  const bool can_declare = !place.clause.in_function && !place.clause.opens_scope;
  const std::vector<DeclaredName> names =
      can_declare ? declared_names(place.source, place.clause) : std::vector<DeclaredName>();
  for (const DeclaredName& name : names) {
    const std::vector<Candidate> found = named(name, place);
    for (const Candidate& candidate : found) {
      const Function &one = *candidate.function, &other = *found[0].function;
      if (one.file != other.file || one.line != other.line || (one.line == 0 && one.signature != other.signature)) {
        throw InputError("this budget may be for " + one.signature + " or for " + other.signature +
                         "; put it above the definition of the one that is meant");
      }
      (candidate.ran ? declared.functions : declared.idle_functions).push_back(candidate.index);
    }
    std::ranges::sort(declared.functions);
    if (!found.empty()) return declared;
  }
  declared.idle_functions = idle_at(place);
  if (!declared.idle_functions.empty()) return declared;
  if (names.empty())
    throw InputError("this budget matches no function: put it directly above a function's definition or declaration");
  const std::vector<std::string>& changed = code_.changed_files();
  throw InputError("this budget matches no function: " +
                   (changed.empty() ? "the program has no " + names[0].name
                                    : names[0].name + " did not run, and " + changed[0] + " has changed or gone"));
}

}  // namespace hperf::analysis
