// Finds source files on this machine: those that debug information names, and the headers that they include. It names
// no header that only declares functions, nor the folders that the compiler searched.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "collector/analysis/source_text.h"

namespace hperf::analysis {

class SourceFinder {
 public:
  // `given_folders` are the user's word on where the sources are.
  SourceFinder(const std::set<std::string>& named_files, const std::set<std::string>& build_folders,
               const std::vector<std::string>& given_folders);

  // The file itself or, if it is not there, the longest end of its path in a given folder.
  std::optional<std::filesystem::path> find(const std::filesystem::path& named) const;
  // The header beside its includer, or else all of the project's that it may be.
  std::vector<std::filesystem::path> find(const Include& include, const std::filesystem::path& includer);
  bool is_system_header(const Include& include);

 private:
  using Listing = std::multimap<std::string, std::filesystem::path>;  // By file name.

  std::vector<std::string> given_folders_;
  std::set<std::filesystem::path> roots_;  // Of the projects.
  std::optional<Listing> project_files_;
  std::optional<Listing> system_files_;
};

}  // namespace hperf::analysis
