#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "collector/model/profile.h"

namespace hperf::analysis {

// Each function's display name, with its place or signature added where it would be mistaken for another's.
std::vector<std::string> distinct_names(const Profile& profile);

// The functions that a user means by a name: those with that signature, or that name in a form that is shown; or else
// those of which it is the end; or else those that match it as a wildcard.
std::vector<Index> find_functions(const Profile& profile, const std::string& wanted);

// The same for many names, each of which is found at once if it is whole.
class FunctionFinder {
 public:
  // `profile` must outlive it.
  explicit FunctionFinder(const Profile& profile);

  std::vector<Index> find(const std::string& wanted) const;

 private:
  const Profile& profile_;
  std::vector<std::string> shown_;
  std::unordered_map<std::string, std::vector<Index>> by_plain_name_;  // Without template arguments.
};

// As `find_functions`, but if there are none it throws an InputError that offers similar names.
std::vector<Index> require_functions(const Profile& profile, const std::string& wanted);

}  // namespace hperf::analysis
