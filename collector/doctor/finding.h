#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hperf {

enum class Verdict : uint8_t {
  kFine,
  kLimited,  // profiling works, but without this
  kBroken,   // profiling does not work
};

struct Finding {
  Verdict verdict;
  std::string subject;
  std::string detail;
};

using Findings = std::vector<Finding>;

void print_findings(const std::string& heading, const Findings& findings);

}  // namespace hperf
