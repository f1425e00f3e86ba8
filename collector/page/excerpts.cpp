#include "collector/page/excerpts.h"

#include <strings.h>

#include <algorithm>
#include <cctype>
#include <string_view>

#include "collector/support/text.h"

namespace hperf::page {
namespace {

size_t indent_of(std::string_view line) { return line.find_first_not_of(" \t"); }

// Takes comments and literals out of one line after another.
class CodeFilter {
 public:
  std::string operator()(std::string_view line) {
    std::string code;
    for (size_t at = 0; at < line.size(); ++at) {
      const std::string_view rest = line.substr(at);
      const bool after_digit = at > 0 && std::isdigit(static_cast<unsigned char>(line[at - 1])) != 0;  // 1'000
      if (!closer_.empty()) {
        if (rest.starts_with(closer_)) {
          at += closer_.size() - 1;
          closer_.clear();
        } else if (closer_.size() == 1 && rest[0] == '\\') {
          ++at;
        }
      } else if (rest.starts_with("//")) {
        break;
      } else if (rest.starts_with("/*")) {
        closer_ = "*/";
        ++at;
      } else if (rest.starts_with("R\"")) {
        closer_.assign(")").append(rest.substr(2, rest.find('(') - 2)).append("\"");
        ++at;
      } else if (rest[0] == '"' || (rest[0] == '\'' && !after_digit)) {
        closer_ = rest[0];
      } else {
        code += rest[0];
      }
    }
    if (closer_.size() == 1) closer_.clear();
    return std::string(trim(code));
  }

 private:
  std::string closer_;  // of the comment or literal that is open
};

// Fortran's `end subroutine`.
bool is_end_statement(const std::string& code) {
  return strcasecmp(code.c_str(), "end") == 0 || strncasecmp(code.c_str(), "end ", 4) == 0;
}

// Follows a definition's brackets. Braces within parentheses, as in `int size = {}`, do not begin its body.
struct Nesting {
  int parentheses = 0;
  int braces = 0;
  bool has_body = false;

  void read(const std::string& code) {
    for (const char letter : code) {
      if (!has_body) parentheses = std::max(0, parentheses + (letter == '(') - (letter == ')'));
      if (parentheses > 0) continue;
      has_body |= letter == '{';
      braces = std::max(0, braces + (letter == '{') - (letter == '}'));
    }
  }
};

// From its first line.
Excerpt definition_at(std::span<const std::string> lines, size_t first) {
  const size_t end = std::min(lines.size(), first + kMaxFunctionLines);
  CodeFilter code_of;
  Nesting nesting;
  bool has_gap = false;
  for (size_t at = first; at < end; ++at) {
    const std::string code = code_of(lines[at]);
    const bool is_outdented = indent_of(lines[at]) <= indent_of(lines[first]);
    const bool had_body = nesting.has_body;
    if (!had_body && is_outdented && is_end_statement(code)) return {first, at};
    nesting.read(code);
    // A lambda can lie within the parentheses of a call.
    if (at == first && nesting.parentheses > 0 && code.ends_with('{')) nesting = {.braces = 1, .has_body = true};
    // A macro can define a whole function, and then what follows is another's.
    has_gap |= trim(lines[at]).empty();
    if (!had_body && (nesting.has_body ? has_gap : code.ends_with(';') && nesting.parentheses == 0))
      return {first, first, at > first};
    const std::string_view next = at + 1 < end ? trim(lines[at + 1]) : "";
    const bool goes_on =
        code.ends_with(',') || next.starts_with('{') || next.starts_with(',') || next.starts_with("catch");
    if (nesting.has_body && nesting.braces == 0 && !goes_on) return {first, at};
    // #if can unbalance the braces.
    if (had_body && is_outdented && (code == "}" || code == "};") && !goes_on) return {first, at};
  }
  return {first, nesting.has_body ? end - 1 : first, true};
}

bool is_part_of_head(std::string_view line) {
  line = trim(line);
  return line.starts_with("//") || line.starts_with("/*") || line.starts_with('*') || line.starts_with("template") ||
         (!line.empty() && line.find_first_of(";{}#=\"") == std::string_view::npos);
}

}  // namespace

Excerpt function_excerpt(std::span<const std::string> lines, size_t at) {
  Excerpt excerpt = definition_at(lines, at);
  while (excerpt.first > 0 && at - excerpt.first < kContextLines && is_part_of_head(lines[excerpt.first - 1]))
    --excerpt.first;
  return excerpt;
}

Excerpt line_excerpt(std::span<const std::string> lines, size_t at) {
  // A line at the margin is a function's first or last.
  Excerpt excerpt{at, at};
  while (excerpt.first > 0 && at - excerpt.first < kContextLines && indent_of(lines[excerpt.first]) > 0)
    --excerpt.first;
  while (excerpt.last + 1 < lines.size() && excerpt.last - at < kContextLines && indent_of(lines[excerpt.last]) > 0) {
    ++excerpt.last;
  }
  return excerpt;
}

}  // namespace hperf::page
