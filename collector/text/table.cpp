#include "collector/text/table.h"

#include <algorithm>
#include <numeric>

#include "collector/support/text.h"
#include "collector/symbols/names.h"

namespace hperf::text {
namespace {

constexpr size_t kGutter = 2;
constexpr size_t kRoomForNames = 24;
constexpr size_t kLeastRoom = 8;
constexpr size_t kLongestText = 40;  // Of a column that is not the subject, unless the width is unlimited.

size_t width_of(const std::vector<size_t>& widths) {
  return std::accumulate(widths.begin(), widths.end(), size_t{0},
                         [](size_t sum, size_t width) { return sum + (width == 0 ? 0 : width + kGutter); });
}

// Template arguments go first, then outer namespaces, and only then the middle of a word.
std::string fit_name(const Subject& subject, size_t room) {
  if (display_width(subject.name) <= room) return subject.name;
  const std::string& brief = subject.brief.empty() ? subject.name : subject.brief;
  if (display_width(brief) <= room) return brief;
  for (const std::string_view scope : symbols::scopes_of(brief)) {
    const std::string_view end = std::string_view(brief).substr(scope.data() - brief.data());
    if (display_width(end) < room) return "…" + std::string(end);
  }
  return shorten(brief, room);
}

}  // namespace

Table::Table(std::vector<Column> columns, std::string subject_title) : columns_(std::move(columns)) {
  std::vector<Cell> titles;
  titles.reserve(columns_.size());
  for (const Column& column : columns_) titles.emplace_back(column.title, Style::kFaint);
  add(std::move(titles), {std::move(subject_title)});
}

void Table::add(std::vector<Cell> cells, Subject subject) {
  for (Cell& cell : cells) cell.text = printable(cell.text);
  subject.name = printable(subject.name);
  subject.place = printable(subject.place);
  subject.brief = printable(subject.brief);
  rows_.push_back({std::move(cells), std::move(subject)});
}

std::vector<size_t> Table::fit_columns(size_t width) const {
  std::vector<size_t> widths(columns_.size());
  size_t names = 0;
  for (size_t row = 1; row < rows_.size(); ++row) {
    for (size_t at = 0; at < widths.size(); ++at)
      widths[at] = std::max(widths[at], display_width(rows_[row].cells[at].text));
    names = std::max(names, rows_[row].subject.lead.size() + display_width(rows_[row].subject.name));
  }
  for (size_t at = 0; at < widths.size(); ++at) {
    if (widths[at] > 0) widths[at] = std::max(widths[at], display_width(columns_[at].title));
    if (columns_[at].left && width != Terminal::kUnlimited)
      widths[at] = std::min({widths[at], kLongestText, width / 3});
  }
  std::vector<size_t> order(widths.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return columns_[a].importance < columns_[b].importance; });
  for (const size_t at : order) {
    const size_t wanted =
        columns_[at].importance == Column::kEssential ? kLeastRoom : std::clamp(names, kLeastRoom, kRoomForNames);
    if (width_of(widths) + wanted > width) widths[at] = 0;
  }
  return widths;
}

void Table::print_row(const Row& row, const std::vector<size_t>& widths, Terminal& out) const {
  for (size_t at = 0; at < widths.size(); ++at) {
    if (widths[at] == 0) continue;
    const std::string text = shorten(row.cells[at].text, widths[at]);
    const size_t padding = widths[at] - display_width(text);
    out.write(std::string(columns_[at].left ? 0 : padding, ' '));
    out.write(text, row.cells[at].style);
    out.write(std::string(kGutter + (columns_[at].left ? padding : 0), ' '));
  }
  const Subject& subject = row.subject;
  size_t room = out.width() - width_of(widths) - subject.mark.size();
  const std::string lead = subject.lead.substr(0, room * 2 / 3);
  room -= lead.size();
  const std::string name = fit_name(subject, room);
  out.write(lead, Style::kFaint);
  out.write(name + subject.mark, &row == rows_.data() ? Style::kFaint : Style::kPlain);
  if (!subject.place.empty() && display_width(name) + kGutter + display_width(subject.place) <= room) {
    out.write(std::string(kGutter, ' ') + subject.place, Style::kFaint);
  }
  out.end_line();
}

void Table::print(Terminal& out) const {
  if (empty()) return;
  const std::vector<size_t> widths = fit_columns(out.width());
  const bool titled = !rows_[0].subject.name.empty();
  for (size_t row = titled ? 0 : 1; row < rows_.size(); ++row) print_row(rows_[row], widths, out);
}

}  // namespace hperf::text
