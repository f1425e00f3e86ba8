#pragma once

#include <string>
#include <utility>
#include <vector>

#include "collector/text/terminal.h"

namespace hperf::text {

struct Cell {
  Cell(std::string content = "", Style look = Style::kPlain) : text(std::move(content)), style(look) {}

  std::string text;
  Style style;
};

struct Column {
  static constexpr int kEssential = 100;

  std::string title;
  int importance = kEssential;  // On a narrow terminal the least important column goes first.
  bool left = false;
};

// What a row is about. It comes last, and takes the room that the columns leave.
struct Subject {
  std::string name;
  std::string place;  // Shown after the name where there is room.
  std::string lead;   // Indentation or a word, in ASCII.
  std::string mark;
  std::string brief;  // If there is one, it stands in for a name that is too long.
};

class Table {
 public:
  // With no titles at all there is no header line.
  Table(std::vector<Column> columns, std::string subject_title);

  void add(std::vector<Cell> cells, Subject subject);
  bool empty() const { return rows_.size() == 1; }
  void print(Terminal& out) const;

 private:
  struct Row {
    std::vector<Cell> cells;
    Subject subject;
  };

  // 0 for a column that does not fit, or has nothing in it.
  std::vector<size_t> fit_columns(size_t width) const;
  void print_row(const Row& row, const std::vector<size_t>& widths, Terminal& out) const;

  std::vector<Column> columns_;
  std::vector<Row> rows_;  // The header comes first.
};

}  // namespace hperf::text
