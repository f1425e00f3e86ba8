#include <fmt/format.h>

#include <cmath>

#include "collector/support/text.h"
#include "collector/support/units.h"
#include "collector/text/views.h"
#include "collector/text/wording.h"

namespace hperf::text {
namespace {

// For two amounts that look the same when they are rounded.
std::string in_full(Amount amount, Unit unit) {
  switch (unit) {
    case Unit::kCount:
    case Unit::kRatio: break;
    case Unit::kNanoseconds: return format_count(std::llround(amount)) + " ns";
    case Unit::kBytes: return format_count(std::llround(amount)) + " B";
    case Unit::kShare: return fmt::format("{:.9g}%", static_cast<double>(amount) * 100);
  }
  return fmt::format("{:.9g}", static_cast<double>(amount));
}

std::string sentence_of(const analysis::CheckResult& result) {
  const analysis::Budget& budget = result.budget;
  const Unit unit = budget.metric.unit;
  const bool is_floor = budget.metric.worse == Worse::kLess;
  std::string value = format_value(result.value, unit);
  std::string limit = format_amount(result.allowed, unit);
  if (result.breached() && limit == format_amount(result.value.amount, unit)) {
    value = in_full(result.value.amount, unit);
    limit = in_full(result.allowed, unit);
  }
  if (result.baseline.known()) {
    limit += fmt::format(", {:g}% {} the baseline's {}", budget.limit * 100, is_floor ? "below" : "above",
                         format_amount(result.baseline.amount, unit));
  }
  if (result.idle) value += " (not seen in the run)";
  const char* relation = !result.breached() ? "within" : is_floor ? "under the limit of" : "over the limit of";
  return fmt::format("{}: {} is {}, {} {} ({})", result.subject.empty() ? "whole run" : result.subject,
                     budget.metric_name(), value, relation, limit, budget.origin);
}

std::string growth_text(const analysis::CheckResult& result) {
  const Unit unit = result.budget.metric.unit;
  std::vector<std::string> parts;
  parts.reserve(result.grown.size());
  for (const analysis::Growth& growth : result.grown) {
    parts.push_back(fmt::format("{} from {} to {}", growth.function, format_amount(growth.before, unit),
                                format_amount(growth.after, unit)));
  }
  return "grew most: " + join(parts, "; ");
}

}  // namespace

void print_check(const std::vector<analysis::CheckResult>& results, Terminal& out) {
  for (const bool breached : {false, true}) {
    for (const analysis::CheckResult& result : results) {
      if (result.breached() != breached) continue;
      out.paragraph(sentence_of(result), breached ? Style::kBad : Style::kPlain, breached ? "FAIL  " : "ok    ");
      if (!result.grown.empty()) out.paragraph(growth_text(result), Style::kPlain, "      ");
    }
  }
  const int64_t breaches = analysis::count_breaches(results);
  const std::string budgets = count_of(static_cast<int64_t>(results.size()), "budget");
  out.paragraph(breaches == 0 ? budgets + " kept." : fmt::format("{} of {} breached.", format_count(breaches), budgets),
                breaches == 0 ? Style::kGood : Style::kBad);
}

}  // namespace hperf::text
