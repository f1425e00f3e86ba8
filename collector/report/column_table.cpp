#include "collector/report/column_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "collector/support/error.h"

namespace hperf::report {

void ColumnTable::add(const std::string& key, const JsonValue& column) {
  if (!column.is_null()) columns_[key] = column.column();
}

void ColumnTable::add_all(const JsonValue& table, std::initializer_list<const char*> keys) {
  for (const char* key : keys) add(key, table[key]);
}

Integers ColumnTable::take(const std::string& key) {
  if (columns_.empty()) return {};
  if (!has(key)) throw InputError(fmt::format("\"{}\" has no column \"{}\"", name_, key));
  Integers column = std::move(columns_[key]);
  if (rows_.value_or(column.size()) != column.size()) {
    throw InputError(fmt::format("the columns of \"{}\" differ in length, at \"{}\"", name_, key));
  }
  rows_ = column.size();
  return column;
}

Integers ColumnTable::take_or(const std::string& key, int64_t fill) {
  return has(key) ? take(key) : Integers(rows_.value_or(0), fill);
}

Integers ColumnTable::take_amounts(const std::string& key) {
  Integers column = take(key);
  for (const int64_t value : column) {
    if (value < 0) throw InputError(fmt::format("\"{}\" of \"{}\" has a missing or negative value", key, name_));
  }
  return column;
}

Index to_index(int64_t value) {
  return static_cast<Index>(std::min<int64_t>(value, std::numeric_limits<Index>::max()));
}

void check_index(Index index, size_t size, bool may_be_none, std::string_view where) {
  if (index == kNone ? may_be_none : index >= 0 && static_cast<size_t>(index) < size) return;
  throw InputError(fmt::format("{} refers to row {}, which is not there or does not come first", where, index));
}

void read_frame_table(const std::string& key, const JsonValue& json, FrameTable& table) {
  if (key == "files") {
    for (const JsonValue& file : json.items()) table.files.push_back(file.string());
  }
  if (key != "frames") return;
  ColumnTable columns(key);
  columns.add_all(json, {"parent", "function", "file", "line", "inlined"});
  const Integers parents = columns.take("parent");
  const Integers functions = columns.take("function");
  const Integers files = columns.take_or("file", kNone);
  const Integers lines = columns.take_or("line", 0);
  const Integers inlined = columns.take_or("inlined", 0);
  for (size_t row = 0; row < parents.size(); ++row) {
    table.frames.push_back({to_index(parents[row]), to_index(functions[row]), to_index(files[row]),
                            std::max(to_index(lines[row]), 0), inlined[row] > 0});
  }
}

void check_frame_table(const FrameTable& table, size_t functions) {
  for (size_t row = 0; row < table.frames.size(); ++row) {
    check_index(table.frames[row].parent, row, true, "a \"parent\" in \"frames\"");
    check_index(table.frames[row].function, functions, false, "a \"function\" in \"frames\"");
    check_index(table.frames[row].file, table.files.size(), true, "a \"file\" in \"frames\"");
  }
}

}  // namespace hperf::report
