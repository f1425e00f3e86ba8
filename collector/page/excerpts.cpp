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

size_t last_line_of_function(std::span<const std::string> lines, size_t first) {
  const size_t end = std::min(lines.size(), first + kMaxFunctionLines);
  CodeFilter code_of;
  bool has_body = false;
  bool has_gap = false;
  int depth = 0;
  for (size_t at = first; at < end; ++at) {
    const std::string code = code_of(lines[at]);
    const bool is_outdented = indent_of(lines[at]) <= indent_of(lines[first]);
    if (!has_body && is_outdented && is_end_statement(code)) return at;
    // A macro can define a whole function, and then what follows is another's.
    has_gap |= trim(lines[at]).empty();
    if (!has_body && (code.find('{') != std::string::npos ? has_gap : code.ends_with(';'))) return first;
    for (const char letter : code) {
      has_body |= letter == '{';
      depth = std::max(0, depth + (letter == '{') - (letter == '}'));
    }
    const bool in_initializers = code.ends_with(',') || (at + 1 < end && trim(lines[at + 1]).starts_with('{'));
    if (has_body && depth == 0 && !in_initializers) return at;
    if (at > first && is_outdented && code.starts_with('}')) return at;  // #if can unbalance the braces
  }
  return has_body ? end - 1 : first;
}

bool is_part_of_head(std::string_view line) {
  line = trim(line);
  return line.starts_with("//") || line.starts_with("/*") || line.starts_with('*') || line.starts_with("template") ||
         (!line.empty() && line.find_first_of(";{}#=\"") == std::string_view::npos);
}

}  // namespace

Excerpt function_excerpt(std::span<const std::string> lines, size_t at) {
  size_t first = at;
  while (first > 0 && at - first < kContextLines && is_part_of_head(lines[first - 1])) --first;
  return {first, last_line_of_function(lines, at)};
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
