#include "collector/analysis/budgets.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "collector/support/error.h"
#include "collector/support/text.h"
#include "collector/support/units.h"

namespace hperf::analysis {
namespace {

// Comments write "budget_p99_ns" for "p99", and "budget_ns" for "max".
std::string metric_named(std::string_view word) {
  std::string name = lower_case(word);
  std::replace(name.begin(), name.end(), '_', '-');
  if (name == "budget-ns") return "max";
  if (name.starts_with("budget-")) name.erase(0, name.find('-') + 1);
  if (name.ends_with("-ns")) name.erase(name.rfind('-'));
  return name;
}

bool is_spelt(const Quantity& quantity, const std::string& name) {
  return metric_named(quantity.metric_name()) == name ||
         (!quantity.metric.synonym.empty() && metric_named(quantity.metric.synonym) == name);
}

Quantity require_quantity(std::string_view word, const std::string& origin, const Profile& profile) {
  const std::string wanted = metric_named(word);
  std::vector<std::string> names;
  for (const Quantity& quantity : quantities_of(profile)) {
    if (is_spelt(quantity, wanted)) return quantity;
    if (!quantity.with_callees) names.push_back(quantity.metric_name());
  }
  throw InputError(
      fmt::format("{}: there is no metric \"{:.40}\"; there are {}, and those of the heap with callees, "
                  "such as total-allocs",
                  origin, word, join(names, ", ")));
}

Budget parse_limit(std::string_view word, std::string_view limit, const std::string& origin, const Profile& profile) {
  Budget budget{require_quantity(word, origin, profile)};
  budget.growth = limit.starts_with('+');
  budget.origin = origin;
  const auto value = budget.growth ? parse_percent(limit.substr(1)) : parse_amount(limit, budget.metric.unit);
  if (!value) {
    throw InputError(fmt::format("{}: {} takes {} or a growth such as +10%, not \"{:.40}\"", origin, word,
                                 describe_amount(budget.metric.unit), limit));
  }
  budget.limit = *value;
  return budget;
}

}  // namespace

std::vector<Quantity> quantities_of(const Profile& profile) {
  std::vector<Quantity> quantities;
  for (const MetricDefinition& metric : metric_table()) {
    quantities.push_back({metric});
    if (metric.source == Source::kHeap) quantities.push_back({metric, true});
  }
  for (const Counter& counter : profile.counters) {
    if (find_definition(counter.name) == nullptr) quantities.push_back({counter_definition(counter.name)});
  }
  return quantities;
}

bool names_a_quantity(std::string_view word) {
  const std::string wanted = metric_named(word);
  return std::ranges::any_of(quantities_of({}), [&](const Quantity& quantity) { return is_spelt(quantity, wanted); });
}

std::vector<Budget> parse_budgets(const Rule& rule, const Profile& profile) {
  // From the right, since a function's name may hold spaces and "=".
  std::vector<Budget> budgets;
  std::string_view rest = trim(rule.text);
  for (size_t equals = rest.rfind('='); equals != std::string_view::npos; equals = rest.rfind('=')) {
    const std::string_view before = trim(rest.substr(0, equals));
    const size_t start = before.find_last_of(" \t") + 1;
    const std::string_view word = before.substr(start);
    std::string_view limit = trim(rest.substr(equals + 1));
    const bool in_brackets = !budgets.empty() && limit.find_first_of(">)") != std::string_view::npos;
    if (in_brackets || word.find("operator") != std::string_view::npos) break;
    if (!budgets.empty() && limit.ends_with(',')) limit.remove_suffix(1);
    budgets.insert(budgets.begin(), parse_limit(word, limit, rule.origin, profile));
    rest = trim(before.substr(0, start));
  }
  if (budgets.empty()) {
    throw InputError(
        fmt::format("{}: expected [FUNCTION] METRIC=LIMIT, such as \"parse p99=2ms\", but found \"{:.60}\"",
                    rule.origin, rule.text));
  }
  for (Budget& budget : budgets) budget.subject = rest;
  return budgets;
}

}  // namespace hperf::analysis
