#include "collector/doctor/finding.h"

#include <fmt/format.h>

#include "collector/support/text.h"

namespace hperf::doctor {

void print_findings(const std::string& heading, const Findings& findings) {
  fmt::print("{}\n", printable(heading));
  for (const auto& [health, subject, detail] : findings) {
    const char* mark = health == Health::kFine ? "ok" : health == Health::kLimited ? "no" : "FAIL";
    fmt::print("  {:<4}  {:<19}  {}\n", mark, subject, printable(detail));
  }
}

}  // namespace hperf::doctor
