// Profiles as single HTML files that work offline.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "collector/analysis/diff.h"
#include "collector/model/profile.h"

namespace hperf::page {

struct PageOptions {
  bool source_text = true;
  std::vector<std::string> source_folders;  // The user vouches for the files in these.
};

// Needs the threads' timelines and trees. `title` stands in for the command where the reports do not give it.
std::string run_page(Profile profile, const std::string& title, const PageOptions& options);

std::string diff_page(const analysis::Diff& diff, const std::string& before_title, const std::string& after_title);

// With an `output`, only writes the page there. Without, writes it to `default_path` or, if that folder is read-only,
// to a temporary one; then prints its path and, where there is a display, opens it. Throws InputError.
void publish_page(const std::string& html, const std::string& output, const std::filesystem::path& default_path);

}  // namespace hperf::page
