#include "collector/symbols/filter.h"

#include <fnmatch.h>

#include <algorithm>

#include "collector/support/text.h"
#include "collector/symbols/names.h"
#include "collector/symbols/shown_name.h"

namespace hperf::symbols {
namespace {

constexpr std::string_view kLambda = "lambda at ";

bool any_matches(const std::vector<Pattern>& patterns, const NamedFunction& function) {
  return std::any_of(patterns.begin(), patterns.end(), [&](const Pattern& one) { return one.matches(function); });
}

}  // namespace

Pattern::Pattern(std::string_view text) : text_(text), glob_(text) {
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos || text.substr(colon).starts_with("::")) return;  // `file::open` is a name
  if (text.starts_with("file:")) subject_ = Subject::kFile;
  if (text.starts_with("module:")) subject_ = Subject::kModule;
  if (subject_ != Subject::kName) glob_ = trim(text.substr(colon + 1));
  if (glob_.starts_with("./")) glob_.erase(0, 2);
}

// A name such as `operator[]` or `Grid<int [4]>::at` is no glob for itself.
bool Pattern::matches_text(const std::string& text) const {
  return !text.empty() && (text == glob_ || fnmatch(glob_.c_str(), text.c_str(), 0) == 0);
}

bool Pattern::matches_path(std::string_view path) const {
  while (!matches_text(std::string(path))) {
    const size_t slash = path.find('/');
    if (slash == std::string_view::npos) return false;
    path.remove_prefix(slash + 1);
  }
  return true;
}

bool Pattern::matches(const NamedFunction& function) const {
  if (subject_ == Subject::kFile) return matches_path(function.definition.file);
  if (subject_ == Subject::kModule) return matches_path(function.module);
  const std::string& name = function.name;
  if (spells(glob_, name) || matches_text(name)) return true;
  if (name.find('<') != std::string::npos && matches_text(without_template_arguments(name))) return true;
  if (glob_.find('(') != std::string::npos && matches_text(function.signature)) return true;
  if (!needs_sources()) return false;
  const auto [file, line] = function.definition;
  const std::string shown = shown_name(name, file, line);
  return matches_text(shown) || glob_ == shown + " (" + short_location(file, line) + ")";
}

// As in `lambda at app.cpp:12` and `helper (app.c:3)`.
bool Pattern::needs_sources() const {
  return subject_ == Subject::kFile || glob_.starts_with(kLambda) ||
         (glob_.find(" (") != std::string::npos && glob_.ends_with(')'));
}

std::vector<Pattern> parse_patterns(std::string_view list) {
  std::vector<Pattern> patterns;
  for (const std::string_view text : split_names(list)) {
    if (!trim(text).empty()) patterns.emplace_back(trim(text));
  }
  return patterns;
}

bool Filter::needs_sources() const {
  const auto needs = [](const Pattern& pattern) { return pattern.needs_sources(); };
  return std::any_of(include.begin(), include.end(), needs) || std::any_of(exclude.begin(), exclude.end(), needs);
}

bool Filter::excludes(const NamedFunction& function) const {
  return any_matches(exclude, function) || (!include.empty() && !any_matches(include, function));
}

}  // namespace hperf::symbols
