// HPERF_INCLUDE and HPERF_EXCLUDE.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "collector/symbols/symbolizer.h"

namespace hperf::symbols {

// A glob on a function's name, `file:GLOB` or `module:GLOB`.
class Pattern {
 public:
  explicit Pattern(std::string_view text);

  const std::string& text() const { return text_; }
  bool needs_sources() const;
  bool matches(const NamedFunction& function) const;

 private:
  enum class Subject : uint8_t { kName, kFile, kModule };

  bool matches_text(const std::string& text) const;
  bool matches_path(std::string_view path) const;

  std::string text_;
  std::string glob_;
  Subject subject_ = Subject::kName;
};

// Commas within <> or () do not split the list.
std::vector<Pattern> parse_patterns(std::string_view list);

struct Filter {
  std::vector<Pattern> include;
  std::vector<Pattern> exclude;

  bool needs_sources() const;
  bool excludes(const NamedFunction& function) const;
};

}  // namespace hperf::symbols
