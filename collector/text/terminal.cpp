#include "collector/text/terminal.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "collector/support/text.h"
#include "collector/support/units.h"

namespace hperf::text {
namespace {

constexpr double kLeastWidth = 40;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

int code_of(Style style) {
  switch (style) {
    case Style::kPlain: break;
    case Style::kStrong: return 1;
    case Style::kFaint: return 2;
    case Style::kBad: return 31;
    case Style::kGood: return 32;
    case Style::kWarning: return 33;
  }
  return 0;
}

}  // namespace

Terminal Terminal::for_stdout() {
  winsize size{};
  const bool is_terminal = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0;
  const double columns = parse_count(variable("COLUMNS")).value_or(size.ws_col);
  return {columns == 0 ? kUnlimited : static_cast<size_t>(std::clamp<double>(columns, kLeastWidth, kUnlimited)),
          is_terminal && variable("NO_COLOR").empty() && variable("TERM") != "dumb"};
}

void Terminal::write(std::string_view text, Style style) {
  const bool styled = colour_ && style != Style::kPlain && !text.empty();
  text_ += styled ? fmt::format("\x1b[{}m{}\x1b[0m", code_of(style), printable(text)) : printable(text);
}

void Terminal::end_line() {
  text_.erase(text_.find_last_not_of(' ') + 1);
  text_ += '\n';
}

void Terminal::gap() {
  if (!text_.empty() && !text_.ends_with("\n\n")) end_line();
}

void Terminal::heading(std::string_view text) {
  gap();
  paragraph(text, Style::kStrong);
}

void Terminal::paragraph(std::string_view text, Style style, std::string_view lead) {
  const size_t indent = display_width(lead);
  const size_t room = width_ - std::min(indent, width_ / 2);
  const std::string whole = printable(text);
  write(lead, Style::kFaint);
  std::string line;
  size_t used = 0;
  for (size_t start = 0; start < whole.size();) {
    const size_t end = std::min(whole.find(' ', start + 1), whole.size());
    std::string_view word = std::string_view(whole).substr(start, end - start);
    if (used > 0 && used + display_width(word) > room) {
      write(line, style);
      end_line();
      write(std::string(indent, ' '));
      line.clear();
      used = 0;
      word.remove_prefix(1);
    }
    line += word;
    used += display_width(word);
    start = end;
  }
  write(line, style);
  end_line();
}

}  // namespace hperf::text
