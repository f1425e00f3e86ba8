#include "collector/top/screen.h"

#include <curses.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>

#include "collector/support/error.h"
#include "collector/support/text.h"

namespace hperf::top {
namespace {

constexpr int kEscape = 27, kDelete = 127;
constexpr int kEscapeDelayMs = 50;

int attributes_of(Look look) {
  switch (look) {
    case Look::kPlain: break;
    case Look::kStrong: return A_BOLD;
    case Look::kFaint: return A_DIM;
    case Look::kSelected: return A_REVERSE;
  }
  return A_NORMAL;
}

Key key_of(int code) {
  switch (code) {
    case KEY_UP: return {KeyKind::kUp};
    case KEY_DOWN: return {KeyKind::kDown};
    case KEY_LEFT: return {KeyKind::kLeft};
    case KEY_RIGHT: return {KeyKind::kRight};
    case KEY_PPAGE: return {KeyKind::kPageUp};
    case KEY_NPAGE: return {KeyKind::kPageDown};
    case KEY_ENTER:
    case '\n': return {KeyKind::kEnter};
    case kEscape: return {KeyKind::kEscape};
    case KEY_BACKSPACE:
    case '\b':
    case kDelete: return {KeyKind::kBackspace};
    default: return code < KEY_CODE_YES && (code >= ' ' || code == '\t') ? Key{KeyKind::kText, char(code)} : Key{};
  }
}

bool has_hung_up() {
  pollfd input{.fd = STDIN_FILENO};
  return poll(&input, 1, 0) == 1;
}

}  // namespace

Screen::Screen() {
  std::setlocale(LC_CTYPE, "C.UTF-8");  // as in all of hperf's output
  terminal_ = newterm(nullptr, stdout, stdin);
  if (terminal_ == nullptr)
    throw InputError("this kind of terminal is unknown; set TERM, or pipe `hperf top` into `cat` for plain tables");
  cbreak();
  noecho();
  keypad(stdscr, true);
  curs_set(0);
  set_escdelay(kEscapeDelayMs);
}

Screen::~Screen() {
  endwin();
  delscreen(terminal_);
}

size_t Screen::width() const { return getmaxx(stdscr); }

size_t Screen::height() const { return getmaxy(stdscr); }

void Screen::draw(const std::vector<Line>& lines) {
  erase();
  for (size_t row = 0; row < std::min(lines.size(), height()); ++row) {
    std::string text = shorten(lines[row].text, width());
    if (lines[row].look == Look::kSelected) text.append(width() - std::min(width(), display_width(text)), ' ');
    attrset(attributes_of(lines[row].look));
    mvaddstr(int(row), 0, text.c_str());
  }
  refresh();
}

std::optional<Key> Screen::wait_for_key(std::chrono::steady_clock::time_point until) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(until - std::chrono::steady_clock::now());
  timeout(int(std::max<int64_t>(0, left.count())));
  const int code = getch();
  if (code != ERR) return key_of(code);
  if (has_hung_up()) return Key{KeyKind::kHangUp};
  return std::chrono::steady_clock::now() < until ? std::optional(Key{}) : std::nullopt;
}

}  // namespace hperf::top
