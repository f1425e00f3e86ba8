// What a run's program and libraries hold, whether it ran or not. It is read from their files, if those are still the
// ones that ran.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "collector/analysis/budgets.h"

namespace hperf::analysis {

class ProgramCode {
 public:
  // `profile` must outlive it.
  explicit ProgramCode(const Profile& profile);
  ~ProgramCode();

  // The files that are gone, or have been built again.
  const std::vector<std::string>& changed_files() const { return changed_files_; }
  std::set<std::string> source_files();
  std::set<std::string> build_folders();

  // The functions that are not in the profile, as a profile with nothing else. They have no place until `locate`.
  const Profile& idle();
  const Function& locate(Index idle_function);
  // Throws InputError unless the run would have shown what the function cost, had it run.
  void require_visible(Index idle_function, const Quantity& quantity);

 private:
  struct Files;

  const Profile& profile_;
  std::unique_ptr<Files> files_;
  std::vector<std::string> changed_files_;
  std::optional<Profile> idle_;
};

}  // namespace hperf::analysis
