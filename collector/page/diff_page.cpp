#include "collector/page/data.h"
#include "collector/page/page.h"

namespace hperf::page {
namespace {

// A mean has a fraction, whatever its unit.
Json change_data(const analysis::Change& change) {
  return {{"before", number_data(change.before, Unit::kRatio)},
          {"after", number_data(change.after, Unit::kRatio)},
          {"noise", or_null(change.noise)},
          {"verdict", analysis::verdict_name(change.verdict)}};
}

Json changes_data(const analysis::Diff& diff, const std::vector<analysis::Change>& changes) {
  Json data;
  for (size_t which = 0; which < changes.size(); ++which) {
    const MetricDefinition& metric = diff.metrics[which];
    if (metric.listing == Listing::kEverywhere && metric.describes_functions())
      data[metric.key] = change_data(changes[which]);
  }
  return data;
}

Json compared_functions_data(const analysis::Diff& diff) {
  std::vector<const Function*> functions;
  std::vector<std::string> names;
  for (const analysis::FunctionDiff& row : diff.functions) {
    functions.push_back(&row.function);
    names.push_back(display_name(row.function));
  }
  Json data = names_data(functions, names);
  auto item = data.begin();
  for (const analysis::FunctionDiff& row : diff.functions) {
    item++->update({{"inBefore", row.in_before},
                    {"inAfter", row.in_after},
                    {"changes", changes_data(diff, row.changes)},
                    {"ranksBefore", row.ranks_before ? spread_data(*row.ranks_before) : Json()},
                    {"ranksAfter", row.ranks_after ? spread_data(*row.ranks_after) : Json()}});
  }
  return data;
}

// The page learns from `overall` which were measured.
Json side_columns(const analysis::Diff& diff, const std::vector<std::vector<int64_t>>& columns) {
  Json data;
  for (size_t which = 0; which < columns.size(); ++which) {
    if (diff.metrics[which].adds_up()) data[diff.metrics[which].key] = columns[which];
  }
  return data;
}

}  // namespace

std::string diff_page(const analysis::Diff& diff, const std::string& before_title, const std::string& after_title) {
  return render_document({{"kind", "diff"},
                          {"metrics", metrics_data(diff.metrics, diff.cut_short)},
                          {"before", {{"title", before_title}, {"runs", diff.before_runs}}},
                          {"after", {{"title", after_title}, {"runs", diff.after_runs}}},
                          {"wall", change_data(diff.overall[diff.position_of("wall-ns")])},
                          {"overall", changes_data(diff, diff.overall)},
                          {"functions", compared_functions_data(diff)},
                          {"tree",
                           {{"parent", diff.tree.parents},
                            {"fn", diff.tree.functions},
                            {"before", side_columns(diff, diff.tree.before)},
                            {"after", side_columns(diff, diff.tree.after)}}}});
}

}  // namespace hperf::page
