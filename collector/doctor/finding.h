#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hperf::doctor {

enum class Health : uint8_t {
  kFine,
  kLimited,  // profiling works, but without this
  kBroken,   // profiling does not work
};

struct Finding {
  Health health;
  std::string subject;
  std::string detail;
};

using Findings = std::vector<Finding>;

void print_findings(const std::string& heading, const Findings& findings);

}  // namespace hperf::doctor
