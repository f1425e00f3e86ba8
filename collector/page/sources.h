#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace hperf {

struct SourceText {
  std::map<int32_t, std::string> lines;
  bool changed = false;  // Written after the run began.
};

// Gathers the lines that a page shows, and no others.
class SourceReader {
 public:
  void want_function(const std::string& file, int32_t line);
  void want_line(const std::string& file, int32_t line);

  // Leaves out what is missing, is not an ordinary file, or would make the page too large.
  std::map<std::string, SourceText> read(int64_t run_start_ns) const;

 private:
  void want(const std::string& file, int32_t line, int32_t lines_after);

  std::map<std::string, std::set<int64_t>> wanted_;
  size_t wanted_lines_ = 0;
};

}  // namespace hperf
