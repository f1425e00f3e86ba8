#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "collector/analysis/stacks.h"

namespace hperf::page {

struct SourceText {
  std::map<int32_t, std::string> lines;
  std::map<int32_t, int32_t> function_ends;  // By first line.
  std::set<int32_t> cut_functions;           // Likewise: those that go on past their excerpt.
  bool changed = false;                      // Written after its program was, or after the run began.
};

// Gathers the lines that a page shows, and no others.
class SourceReader {
 public:
  explicit SourceReader(const Profile& profile) : profile_(profile) {}

  // The most important first, in case there is no room for all.
  void want_function(const Function& function);
  void want_line(const analysis::StackEntry& place);

  // Of the wanted files, the ordinary ones that are there.
  std::set<std::string> present_files() const;
  std::map<std::string, SourceText> read(const std::set<std::string>& files) const;

 private:
  struct Wanted {
    std::set<int32_t> functions;
    std::set<int32_t> lines;
    std::set<std::string> modules;
  };

  const Profile& profile_;
  std::map<std::string, Wanted> wanted_;
  size_t functions_ = 0;
};

}  // namespace hperf::page
