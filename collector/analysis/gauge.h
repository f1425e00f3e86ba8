// Measures one run in the metrics of budgets.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collector/model/profile.h"

namespace hperf {

// Throws InputError for a figure that was not measured.
class Gauge {
 public:
  // `title` names the run in errors.
  Gauge(const Profile& profile, std::string title);

  const Profile& profile() const { return whole_; }
  int64_t of_run(const std::string& metric) const;
  // What the standard library spends counts for its caller. No functions cost 0, if the run could have measured them.
  int64_t of_functions(const std::vector<Index>& functions, const std::string& metric) const;

 private:
  int64_t required(std::optional<int64_t> value, const std::string& metric) const;

  const Profile& whole_;
  Profile folded_;
  std::string title_;
};

}  // namespace hperf
