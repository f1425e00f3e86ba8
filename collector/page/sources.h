#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace hperf::page {

struct SourceText {
  std::map<int32_t, std::string> lines;
  std::map<int32_t, int32_t> function_ends;  // By first line.
  bool changed = false;                      // Written after the run began.
};

// Gathers the lines that a page shows, and no others.
class SourceReader {
 public:
  // The most important first, in case there is no room for all.
  void want_function(const std::string& file, int32_t line);
  void want_line(const std::string& file, int32_t line);

  // Of the wanted files, the ordinary ones that are there.
  std::set<std::string> present_files() const;
  std::map<std::string, SourceText> read(const std::set<std::string>& files, int64_t run_start_ns) const;

 private:
  struct Wanted {
    std::set<int32_t> functions;
    std::set<int32_t> lines;
  };

  std::map<std::string, Wanted> wanted_;
  size_t excerpts_ = 0;
};

}  // namespace hperf::page
