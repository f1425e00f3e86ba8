#include "collector/top/view.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "collector/analysis/overview.h"
#include "collector/analysis/plumbing.h"
#include "collector/support/text.h"
#include "collector/support/units.h"
#include "collector/text/wording.h"

namespace hperf::top {
namespace {

// Columns that keep their width do not jump about.
constexpr size_t kLeastColumnWidth = 8;
constexpr size_t kLeastTableWidth = 20;

std::string cell_text(const Value& value, Unit unit) {
  if (value.standing == Standing::kExact && value.amount == 0) return " ";
  if (unit == Unit::kCount && value.standing == Standing::kExact && value.amount < 0.95)
    return fmt::format("{:.1f}", double(value.amount));
  return format_value(value, unit);
}

}  // namespace

void View::show(Profile interval, bool paused) {
  if (frozen_) return;
  analysis::hide_plumbing(interval);
  interval_ = std::move(interval);
  paused_ = paused;
  relist();
}

void View::relist() {
  if (!interval_) return;
  listing_ = shows_threads_     ? list_threads(*interval_)
             : callees_.empty() ? list_functions(*interval_)
                                : list_callers(*interval_, callees_.back().key);
  const std::string wanted = lower_case(filter_);
  std::erase_if(listing_.entries, [&](const Entry& entry) {
    return lower_case(entry.subject.name + ' ' + entry.subject.place).find(wanted) == std::string::npos;
  });
  const size_t column = sort_column();
  std::ranges::stable_sort(listing_.entries, [&](const Entry& a, const Entry& b) {
    if (a.values[column].amount != b.values[column].amount) return a.values[column].amount > b.values[column].amount;
    return std::ranges::lexicographical_compare(b.values, a.values, {}, &Value::amount, &Value::amount);
  });
}

size_t View::sort_column() const {
  const auto found = std::ranges::find(listing_.figures, sort_title_, &Figure::title);
  return found != listing_.figures.end() ? found - listing_.figures.begin() : 0;
}

size_t View::selected_row() const {
  const auto found =
      std::ranges::find_if(listing_.entries, [&](const Entry& entry) { return entry.key == selected_key_; });
  return found != listing_.entries.end() ? found - listing_.entries.begin() : 0;
}

void View::move_selection(ptrdiff_t rows) {
  if (listing_.entries.empty()) return;
  const ptrdiff_t row = std::clamp<ptrdiff_t>(ptrdiff_t(selected_row()) + rows, 0, std::ssize(listing_.entries) - 1);
  selected_key_ = row != 0 ? std::optional(listing_.entries[row].key) : std::nullopt;
}

void View::move_sort(ptrdiff_t columns) {
  const ptrdiff_t count = std::ssize(listing_.figures);
  if (count == 0) return;
  sort_title_ = listing_.figures[(ptrdiff_t(sort_column()) + columns + count) % count].title;
  selected_key_.reset();
}

void View::open_callers() {
  if (shows_threads_ || listing_.entries.empty()) return;
  const Entry& entry = listing_.entries[selected_row()];
  if (entry.key.empty()) return;
  callees_.push_back({entry.key, entry.subject.name});
  filter_.clear();
  selected_key_.reset();
}

void View::go_back() {
  if (!filter_.empty()) return filter_.clear();
  if (std::exchange(shows_threads_, false) || callees_.empty()) return;
  selected_key_ = callees_.back().key;
  callees_.pop_back();
}

void View::type_filter(Key key) {
  if (key.kind == KeyKind::kText) filter_ += key.byte;
  if (key.kind == KeyKind::kEscape) filter_.clear();
  if (key.kind == KeyKind::kBackspace && !filter_.empty()) {
    const auto continues_character = [](char byte) { return (byte & 0xc0) == 0x80; };
    while (filter_.size() > 1 && continues_character(filter_.back())) filter_.pop_back();
    filter_.pop_back();
  }
  types_filter_ = key.kind != KeyKind::kEnter && key.kind != KeyKind::kEscape;
}

bool View::press_letter(char letter) {
  switch (letter) {
    case 'q': return false;
    case 'j': move_selection(1); break;
    case 'k': move_selection(-1); break;
    case 's':
    case '>': move_sort(1); break;
    case '<': move_sort(-1); break;
    case '/': types_filter_ = true; break;
    case ' ': frozen_ = !frozen_; break;
    case 't':
    case '\t':
      shows_threads_ = !shows_threads_;
      filter_.clear();
      break;
    default: break;
  }
  return true;
}

bool View::press(Key key) {
  if (key.kind == KeyKind::kHangUp) return false;
  bool stays = true;
  if (types_filter_) {
    type_filter(key);
  } else {
    switch (key.kind) {
      case KeyKind::kText: stays = press_letter(key.byte); break;
      case KeyKind::kUp: move_selection(-1); break;
      case KeyKind::kDown: move_selection(1); break;
      case KeyKind::kPageUp: move_selection(-ptrdiff_t(page_rows_)); break;
      case KeyKind::kPageDown: move_selection(ptrdiff_t(page_rows_)); break;
      case KeyKind::kLeft: move_sort(-1); break;
      case KeyKind::kRight: move_sort(1); break;
      case KeyKind::kEnter: open_callers(); break;
      case KeyKind::kEscape:
      case KeyKind::kBackspace: go_back(); break;
      case KeyKind::kHangUp:
      case KeyKind::kOther: break;
    }
  }
  relist();
  return stays;
}

std::vector<Line> View::heading() const {
  if (!interval_) return {{"Measuring the first interval"}};
  const Profile& interval = *interval_;
  const auto has_run = [](const Thread& thread) { return thread.end_ns > thread.start_ns; };
  int64_t threads = 0;
  for (const Thread& thread : interval.threads)
    threads += has_run(thread) ? std::max<int64_t>(thread.merged_threads, 1) : 0;
  const std::string subject = shows_threads_     ? "Threads"
                              : callees_.empty() ? "Functions"
                                                 : "Callers of " + callees_.back().name;
  const std::string order = listing_.figures.empty() ? "" : " by " + listing_.figures[sort_column()].title;
  return {{printable(fmt::format("{}: {} in the last {}{}", analysis::process_title(first_process(interval)),
                                 count_of(threads, "thread"), text::duration(interval.end_ns - interval.start_ns),
                                 frozen_ ? " (frozen)" : "")),
           Look::kStrong},
          {paused_ ? "Recording is paused; `hperf resume` starts it" : describe_totals(interval)},
          {},
          {printable(subject + order + (filter_.empty() ? "" : ", with \"" + filter_ + '"')), Look::kStrong}};
}

// The columns' titles come first.
std::vector<Line> View::table(size_t width, size_t first, size_t count) const {
  if (listing_.entries.empty()) return {{interval_ ? "None in this interval" : "", Look::kFaint}};
  std::vector<text::Column> columns;
  for (const Figure& figure : listing_.figures) {
    const bool is_sorted = columns.size() == sort_column();
    columns.push_back({fmt::format("{:>{}}", figure.title, kLeastColumnWidth),
                       is_sorted ? text::Column::kEssential : figure.importance});
  }
  text::Table table(columns, listing_.subject_title);
  for (size_t row = first; row < std::min(first + count, listing_.entries.size()); ++row) {
    const Entry& entry = listing_.entries[row];
    std::vector<text::Cell> cells;
    cells.reserve(columns.size());
    for (size_t at = 0; at < columns.size(); ++at)
      cells.emplace_back(cell_text(entry.values[at], listing_.figures[at].unit));
    table.add(std::move(cells), entry.subject);
  }
  text::Terminal out(std::max(width, kLeastTableWidth), false);
  table.print(out);
  std::vector<Line> lines;
  std::istringstream text(out.text());
  for (std::string line; std::getline(text, line);)
    lines.push_back({line, lines.empty() ? Look::kFaint : Look::kPlain});
  return lines;
}

std::string View::footer() const {
  if (types_filter_) return "Filter: " + printable(filter_) + "_";
  const bool can_go_back = shows_threads_ || !callees_.empty() || !filter_.empty();
  return fmt::format("q quit  ←→ sort  / filter  {}{}space freeze", shows_threads_ ? "" : "enter callers  t threads  ",
                     can_go_back ? "esc back  " : "");
}

std::vector<Line> View::report(size_t width, size_t height) const {
  std::vector<Line> lines = heading();
  for (Line& line : table(width, 0, height - lines.size() - 1)) lines.push_back(std::move(line));
  return lines;
}

std::vector<Line> View::screen(size_t width, size_t height) {
  std::vector<Line> lines = heading();
  const size_t titles_row = lines.size(), selected = selected_row();
  page_rows_ = std::max(height, titles_row + 3) - titles_row - 2;
  first_row_ = std::clamp(first_row_, selected + 1 - std::min(selected + 1, page_rows_), selected);
  for (Line& line : table(width, first_row_, page_rows_)) lines.push_back(std::move(line));
  if (!listing_.entries.empty()) lines[titles_row + 1 + selected - first_row_].look = Look::kSelected;
  lines.resize(std::max<size_t>(height, 1) - 1);
  lines.push_back({footer(), Look::kFaint});
  return lines;
}

}  // namespace hperf::top
