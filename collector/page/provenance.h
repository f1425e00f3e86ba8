// A report can name any path, and a page is made to be passed on. So a file's text goes into one only with proof that
// it is the run's source: the run was on this host, and the debug information of a program or library that has not
// changed here since then names the file too.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "collector/model/profile.h"

namespace hperf::page {

// Takes out of `files`, and gives, those that have no such proof and lie in none of the `trusted_folders`.
std::set<std::string> take_foreign_files(std::set<std::string>& files, const Profile& profile,
                                         const std::vector<std::string>& trusted_folders);

}  // namespace hperf::page
