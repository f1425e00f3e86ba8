#include "collector/symbols/shown_name.h"

#include <vector>

#include "collector/support/text.h"
#include "collector/symbols/names.h"

namespace hperf::symbols {
namespace {

constexpr size_t kLongestWholeName = 40;
constexpr std::string_view kEllipsis = "…";

bool is_whole_or_cut(std::string_view text, std::string_view name) {
  const size_t cut = text.find(kEllipsis);
  if (cut == std::string_view::npos || text == kEllipsis) return text == name;
  const std::string_view head = text.substr(0, cut);
  return name.starts_with(head) && name.substr(head.size()).ends_with(text.substr(cut + kEllipsis.size()));
}

template <class Test>
bool any_form(std::string_view name, Test test) {
  if (test(name)) return true;
  return name.find('<') != std::string_view::npos &&
         (test(without_template_arguments(name)) || test(with_elided_template_arguments(name)));
}

}  // namespace

std::string short_location(std::string_view file, int64_t line) {
  return std::string(file.substr(file.rfind('/') + 1)) + (line == 0 || file.empty() ? "" : ":" + std::to_string(line));
}

std::string shown_name(std::string_view name, std::string_view file, int64_t line) {
  if (line == 0 || file.empty() || !is_lambda(name)) return std::string(name);
  return "lambda at " + short_location(file, line);
}

NameEnds ends_of(std::string_view name) {
  const std::string plain = without_anonymous_namespaces(name);
  const std::vector<std::string_view> scopes = scopes_of(plain);
  if (scopes.size() == 1) return {plain, plain};
  const std::string alone = without_template_arguments(scopes.back());
  if (plain.size() <= kLongestWholeName) return {plain, alone};
  return {without_template_arguments(scopes.end()[-2]) + "::" + alone, alone};
}

bool spells(std::string_view text, std::string_view name) {
  const auto test = [&](std::string_view form) { return is_whole_or_cut(text, form); };
  const bool has_escapes = text.find("\\x") != std::string_view::npos;
  return any_form(name, test) || (has_escapes && any_form(printable(name), test));
}

bool spells_end(std::string_view text, std::string_view name) {
  const auto test = [&](std::string_view form) {
    return form == text || (form.ends_with(text) && form.substr(0, form.size() - text.size()).ends_with("::"));
  };
  return any_form(name, test) || any_form(without_anonymous_namespaces(name), test);
}

}  // namespace hperf::symbols
