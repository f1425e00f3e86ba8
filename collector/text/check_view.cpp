#include <fmt/format.h>

#include <cmath>

#include "collector/support/units.h"
#include "collector/text/views.h"
#include "collector/text/wording.h"

namespace hperf {
namespace {

std::string sentence_of(const CheckResult& result) {
  const Budget& budget = result.budget;
  std::string value = value_text(result.value, budget.unit, result.estimated);
  std::string limit = format_value(result.allowed, budget.unit);
  if (result.breached() && limit == value_text(result.value, budget.unit)) {
    const char* unit = budget.unit == Unit::kBytes ? " B" : " ns";
    value = format_count(result.value) + unit;
    limit = format_count(std::llround(result.allowed)) + unit;
  }
  if (result.baseline)
    limit +=
        fmt::format(", {:g}% above the baseline's {}", budget.limit * 100, value_text(result.baseline, budget.unit));
  return fmt::format("{}: {} is {}, {} {} ({})", result.subject.empty() ? "whole run" : result.subject, budget.metric,
                     value, result.breached() ? "over the limit of" : "within", limit, budget.origin);
}

}  // namespace

void print_check(const std::vector<CheckResult>& results, Terminal& out) {
  for (const bool breached : {false, true}) {
    for (const CheckResult& result : results) {
      if (result.breached() == breached)
        out.paragraph(sentence_of(result), breached ? Style::kBad : Style::kPlain, breached ? "FAIL  " : "ok    ");
    }
  }
  const int64_t breaches = count_breaches(results);
  const std::string budgets = count_of(static_cast<int64_t>(results.size()), "budget");
  out.paragraph(breaches == 0 ? budgets + " kept." : fmt::format("{} of {} breached.", format_count(breaches), budgets),
                breaches == 0 ? Style::kGood : Style::kBad);
}

}  // namespace hperf
