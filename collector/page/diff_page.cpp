#include "collector/analysis/notable_changes.h"
#include "collector/page/data.h"
#include "collector/page/page.h"

namespace hperf::page {
namespace {

// The terminal's, and one for which only the page has room.
std::vector<size_t> compared_metrics(const analysis::Diff& diff) {
  std::vector<size_t> metrics = analysis::listed_metrics(diff);
  metrics.push_back(diff.position_of("temporaries"));
  return metrics;
}

// A mean has a fraction, whatever its unit.
Json change_data(const analysis::Change& change, bool notable) {
  const Standing standing = change.after.standing != Standing::kExact ? change.after.standing : change.before.standing;
  return {{"before", number_data(change.before, Unit::kRatio)},
          {"after", number_data(change.after, Unit::kRatio)},
          {"noise", or_null(change.noise)},
          {"verdict", analysis::verdict_name(change.verdict)},
          {"notable", notable},
          {"doubt", standing == Standing::kEstimated || standing == Standing::kSampled
                        ? Json{{"standing", standing_name(standing)}}
                        : Json(false)}};
}

Json overall_data(const analysis::Diff& diff) {
  Json data;
  for (const size_t which : compared_metrics(diff))
    data[diff.metrics[which].key] = change_data(diff.overall[which], diff.overall[which].moved());
  return data;
}

Json changes_data(const analysis::Diff& diff, const std::vector<size_t>& metrics, const analysis::FunctionDiff& row) {
  Json data;
  for (const size_t which : metrics) {
    if (diff.metrics[which].describes_functions())
      data[diff.metrics[which].key] = change_data(row.changes[which], analysis::has_changed_notably(diff, row, which));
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
  const std::vector<size_t> metrics = compared_metrics(diff);
  auto item = data.begin();
  for (const analysis::FunctionDiff& row : diff.functions) {
    item++->update({{"inBefore", row.in_before},
                    {"inAfter", row.in_after},
                    {"changes", changes_data(diff, metrics, row)},
                    {"ranksBefore", row.ranks_before ? spread_data(*row.ranks_before) : Json()},
                    {"ranksAfter", row.ranks_after ? spread_data(*row.ranks_after) : Json()}});
  }
  return data;
}

// The page learns from `overall` which were measured.
Json side_columns(const analysis::Diff& diff, const std::vector<std::vector<int64_t>>& columns) {
  Json data;
  for (const size_t which : compared_metrics(diff)) {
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
                          {"caveats", diff.caveats},
                          {"overall", overall_data(diff)},
                          {"functions", compared_functions_data(diff)},
                          {"tree",
                           {{"parent", diff.tree.parents},
                            {"fn", diff.tree.functions},
                            {"before", side_columns(diff, diff.tree.before)},
                            {"after", side_columns(diff, diff.tree.after)}}}});
}

}  // namespace hperf::page
