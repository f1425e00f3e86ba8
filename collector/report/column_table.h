// For the readers of a report's tables, which are objects of columns.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "collector/model/frames.h"
#include "collector/report/json_stream.h"

namespace hperf::report {

using Integers = std::vector<int64_t>;

// Columns of one length. The first that is asked for sets it.
class ColumnTable {
 public:
  explicit ColumnTable(std::string name) : name_(std::move(name)) {}

  void add(const std::string& key, const JsonValue& column);
  void add_all(const JsonValue& table, std::initializer_list<const char*> keys);
  bool has(const std::string& key) const { return columns_.contains(key); }

  Integers take(const std::string& key);
  Integers take_or(const std::string& key, int64_t fill);
  Integers take_amounts(const std::string& key);

 private:
  std::string name_;
  std::map<std::string, Integers> columns_;
  std::optional<size_t> rows_;
};

// An index too large for its type stays too large, so that check_index refuses it.
Index to_index(int64_t value);
void check_index(Index index, size_t size, bool may_be_none, std::string_view where);

// `key` is "files" or "frames". Any other is left alone.
void read_frame_table(const std::string& key, const JsonValue& json, FrameTable& table);
void check_frame_table(const FrameTable& table, size_t functions);

}  // namespace hperf::report
