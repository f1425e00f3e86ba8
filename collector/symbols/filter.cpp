#include "collector/symbols/filter.h"

#include <fnmatch.h>

#include <algorithm>

namespace hperf {
namespace {

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kSpaces)));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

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
  return matches_text(function.name) ||
         (function.name.find('<') != std::string::npos && matches_text(without_template_arguments(function.name))) ||
         (glob_.find('(') != std::string::npos && matches_text(function.signature));
}

std::vector<Pattern> parse_patterns(std::string_view list) {
  std::vector<Pattern> patterns;
  size_t start = 0;
  const auto end_pattern = [&](size_t end) {
    if (const std::string_view text = trim(list.substr(start, end - start)); !text.empty()) patterns.emplace_back(text);
    start = end + 1;
  };
  int nesting = 0;
  for (size_t at = 0; at < list.size(); ++at) {
    if (const size_t length = operator_brackets(list, at)) {
      at += length - 1;
    } else if (list[at] == '<' || list[at] == '(') {
      ++nesting;
    } else if (list[at] == '>' || list[at] == ')') {
      nesting = std::max(0, nesting - 1);
    } else if (list[at] == ',' && (nesting == 0 || list.find_first_of(">)", at) == std::string_view::npos)) {
      end_pattern(at);  // also after a bracket that never closes, as in `Walker<*,main`
    }
  }
  end_pattern(list.size());
  return patterns;
}

bool Filter::needs_sources() const {
  const auto needs = [](const Pattern& pattern) { return pattern.needs_sources(); };
  return std::any_of(include.begin(), include.end(), needs) || std::any_of(exclude.begin(), exclude.end(), needs);
}

bool Filter::excludes(const NamedFunction& function) const {
  return any_matches(exclude, function) || (!include.empty() && !any_matches(include, function));
}

}  // namespace hperf
