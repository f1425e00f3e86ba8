// The terminal, through ncurses, whose many short names stay in one file.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

struct screen;

namespace hperf::top {

enum class Look : uint8_t { kPlain, kStrong, kFaint, kSelected };

struct Line {
  std::string text;  // Printable.
  Look look = Look::kPlain;
};

enum class KeyKind : uint8_t {
  kText,
  kUp,
  kDown,
  kLeft,
  kRight,
  kPageUp,
  kPageDown,
  kEnter,
  kEscape,
  kBackspace,
  kHangUp,
  kOther  // Also a change of size.
};

struct Key {
  KeyKind kind = KeyKind::kOther;
  char byte = 0;  // Of kText, in UTF-8.
};

// The terminal is restored at its end, and on the signals that stop or end a program from the keyboard.
class Screen {
 public:
  Screen();  // Throws InputError.
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  size_t width() const;
  size_t height() const;
  void draw(const std::vector<Line>& lines);
  // Nothing once the time has come.
  std::optional<Key> wait_for_key(std::chrono::steady_clock::time_point until);

 private:
  ::screen* terminal_;
};

}  // namespace hperf::top
