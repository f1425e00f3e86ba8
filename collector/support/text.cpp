#include "collector/support/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <clocale>
#include <cwchar>

namespace hperf {
inline namespace support {
namespace {

struct Character {
  std::string_view bytes;
  int width;  // Negative if it must not reach a terminal.
};

bool reorders_text(wchar_t code) { return (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069); }

Character first_character(std::string_view text) {
  if (static_cast<unsigned char>(text[0]) < 0x80) return {text.substr(0, 1), text[0] < ' ' || text[0] == 0x7f ? -1 : 1};
  // Reports are UTF-8 whatever the user's locale is.
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(utf8);
  wchar_t code = 0;
  std::mbstate_t state{};
  const size_t length = std::mbrtowc(&code, text.data(), text.size(), &state);
  const bool valid = length <= 4;
  const int width = valid && !reorders_text(code) ? wcwidth(code) : -1;
  uselocale(previous);
  return {text.substr(0, valid ? length : 1), width};
}

template <typename Visit>
void for_each_character(std::string_view text, Visit visit) {
  while (!text.empty()) {
    const Character character = first_character(text);
    visit(character);
    text.remove_prefix(character.bytes.size());
  }
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::any_of(starts.begin(), starts.end(), [&](std::string_view start) { return text.starts_with(start); });
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string capitalized(std::string_view text) {
  std::string result(text);
  if (!result.empty()) result[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(result[0])));
  return result;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::string hexadecimal(std::string_view bytes) {
  std::string digits;
  for (const unsigned char byte : bytes) digits += fmt::format("{:02x}", byte);
  return digits;
}

std::string printable(std::string_view text) {
  std::string result;
  for_each_character(text, [&](Character character) {
    if (character.width >= 0) {
      result += character.bytes;
      return;
    }
    for (const unsigned char byte : character.bytes) result += fmt::format("\\x{:02x}", byte);
  });
  return result;
}

size_t display_width(std::string_view text) {
  size_t width = 0;
  for_each_character(text, [&](Character character) { width += std::max(character.width, 0); });
  return width;
}

std::string shorten(std::string_view text, size_t width) {
  const size_t whole = display_width(text);
  if (whole <= width) return std::string(text);
  const size_t room = std::max<size_t>(width, 1) - 1;
  const size_t head_width = room * 2 / 5;  // The end of a qualified name says more than its start.
  std::string head;
  std::string tail;
  size_t column = 0;
  for_each_character(text, [&](Character character) {
    if (whole - column <= room - head_width) tail += character.bytes;
    column += std::max(character.width, 0);
    if (column <= head_width) head += character.bytes;
  });
  return head + "…" + tail;
}

std::string shell_quote(std::string_view word) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string_view::npos) return std::string(word);
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

std::string shell_join(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + shell_quote(word);
  return line;
}

}  // namespace support
}  // namespace hperf
