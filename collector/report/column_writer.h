// For the writers of a report's tables, which are objects of columns.
#pragma once

#include <functional>
#include <optional>
#include <utility>

#include "collector/model/frames.h"
#include "collector/report/json_file.h"

namespace hperf::report {

struct TextOrNull {
  std::string_view text;
};

inline JsonFile& operator<<(JsonFile& out, TextOrNull text) {
  return text.text.empty() ? out << "null" : out << Quoted{text.text};
}

// `write(row)` writes each member.
template <class Rows, class Write>
void write_list(JsonFile& out, const Rows& rows, Write write) {
  out << "[";
  bool first = true;
  for (const auto& row : rows) {
    if (!std::exchange(first, false)) out << ",";
    write(row);
  }
  out << "]";
}

// `start` is the JSON up to the list, such as `,"calls":`.
template <class Rows, class Cell = std::identity>
void write_column(JsonFile& out, std::string_view start, const Rows& rows, Cell cell = {}) {
  write_list(out << start, rows, [&](const auto& row) { out << std::invoke(cell, row); });
}

// As two members of an object.
inline void write_frame_table(JsonFile& out, const FrameTable& table) {
  write_column(out, "\"files\":", table.files, [](const std::string& file) { return Quoted{file}; });
  write_column(out, ",\n\"frames\":{\"parent\":", table.frames, &Frame::parent);
  write_column(out, R"(,"function":)", table.frames, &Frame::function);
  write_column(out, R"(,"file":)", table.frames, &Frame::file);
  write_column(out, R"(,"line":)", table.frames, &Frame::line);
  write_column(out, R"(,"inlined":)", table.frames, [](const Frame& frame) { return int{frame.inlined}; });
  out << "}";
}

}  // namespace hperf::report
