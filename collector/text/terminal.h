#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace hperf::text {

enum class Style : uint8_t { kPlain, kStrong, kFaint, kGood, kBad, kWarning };

// Collects a command's output. Whatever goes in is made printable, so users' text cannot reach the terminal as a code.
class Terminal {
 public:
  static constexpr size_t kUnlimited = 1 << 20;

  Terminal(size_t width, bool colour) : width_(width), colour_(colour) {}
  // As wide as COLUMNS or the terminal. In a pipe or file nothing is cut, wrapped or coloured.
  static Terminal for_stdout();

  size_t width() const { return width_; }
  const std::string& text() const { return text_; }

  void write(std::string_view text, Style style = Style::kPlain);
  void end_line();
  // One empty line, but none at the top.
  void gap();
  void heading(std::string_view text);
  // Wrapped between words. `lead` starts the first line, and as many spaces start the others.
  void paragraph(std::string_view text, Style style = Style::kPlain, std::string_view lead = "");

 private:
  size_t width_;
  bool colour_;
  std::string text_;
};

}  // namespace hperf::text
