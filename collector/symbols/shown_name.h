// The forms in which tables and pages show a function's name, and the way back from each.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hperf::symbols {

// "file.cpp:12" without the folder, or less if less is known.
std::string short_location(std::string_view file, int64_t line);

// `name`, but a lambda reads as "lambda at file.cpp:12".
std::string shown_name(std::string_view name, std::string_view file, int64_t line);

// Names are long and differ at their ends, so the page's lists and frames show the end.
struct NameEnds {
  std::string with_class;  // `lexer::scan`; a short name stays whole
  std::string alone;       // `scan`
};
NameEnds ends_of(std::string_view name);

// Whether `text` is the name: whole, without template arguments, with `<...>` for them, or cut short with "…".
bool spells(std::string_view text, std::string_view name);

// Whether `text` is the last scopes of the name, as `Walker::walk` is of `ns::Walker<int>::walk`.
bool spells_end(std::string_view text, std::string_view name);

}  // namespace hperf::symbols
