#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "collector/analysis/notable_changes.h"
#include "collector/support/text.h"
#include "collector/support/units.h"
#include "collector/text/views.h"
#include "collector/text/wording.h"

namespace hperf::text {
namespace {

std::string_view label_in(const analysis::Diff& diff, const MetricDefinition& metric) {
  if (metric.source == Source::kSamples && diff.position_of("cpu-time") < diff.metrics.size())
    return "sampled CPU time";
  return diff.cut_short && metric.heap_cost == &HeapCosts::leaked_bytes ? "bytes still allocated" : metric.label;
}

Table change_table(std::string subject_title) {
  return {{{"before", 4}, {"after", 5}, {"change"}, {"", 3}, {"noise", 2}}, std::move(subject_title)};
}

std::string relative(const analysis::Change& change) {
  if (change.verdict == analysis::Verdict::kNoise) return "noise";
  if (change.before.amount == 0 || change.verdict == analysis::Verdict::kSame) return "";
  const double ratio = static_cast<double>(change.after.amount) / static_cast<double>(change.before.amount);
  return ratio >= 10 ? fmt::format("x{:.0f}", ratio) : (ratio > 1 ? "+" : "") + format_percent(ratio - 1);
}

std::vector<Cell> cells_of(const analysis::Change& change, const MetricDefinition& metric) {
  const auto side = [&](Value value) {
    if (is_whole(metric.unit)) value.amount = value.rounded();
    return format_value(value, metric.unit);
  };
  const bool worse = (change.delta() > 0) == (metric.worse == Worse::kMore);
  const Style style = !change.moved() ? Style::kFaint : worse ? Style::kBad : Style::kGood;
  std::string delta = (change.delta() > 0 ? "+" : "") + format_amount(change.delta(), metric.unit);
  if (change.verdict == analysis::Verdict::kSame) delta = change.on_both_sides() ? "same" : kMissing;
  const double noise = change.noise.value_or(0);
  return {side(change.before),
          side(change.after),
          {delta, style},
          {relative(change), style},
          {noise > 0 ? "±" + format_amount(noise, metric.unit) : "", Style::kFaint}};
}

void print_overall(const analysis::Diff& diff, Terminal& out) {
  Table table = change_table("whole run");
  for (const size_t which : analysis::listed_metrics(diff)) {
    const MetricDefinition& metric = diff.metrics[which];
    const analysis::Change& change = diff.overall[which];
    if (change.before.known() || change.after.known())
      table.add(cells_of(change, metric),
                {std::string(metric.run_label.empty() ? label_in(diff, metric) : metric.run_label)});
  }
  out.gap();
  table.print(out);
}

// Returns whether it had anything to show.
bool print_changes(const analysis::Diff& diff, size_t which, size_t top, Terminal& out) {
  const MetricDefinition& metric = diff.metrics[which];
  const auto size_of = [&](const analysis::FunctionDiff* row) { return std::abs(row->changes[which].delta()); };
  std::vector<const analysis::FunctionDiff*> rows;
  for (const analysis::FunctionDiff& row : diff.functions) {
    if (top == 0 ? analysis::has_changed(diff, row, which) : analysis::has_changed_notably(diff, row, which))
      rows.push_back(&row);
  }
  if (rows.empty()) return false;
  std::stable_sort(rows.begin(), rows.end(), [&](const analysis::FunctionDiff* a, const analysis::FunctionDiff* b) {
    return size_of(a) > size_of(b);
  });
  const size_t all = rows.size();
  analysis::keep_top(rows, top);
  Table table = change_table("function");
  for (const analysis::FunctionDiff* row : rows) {
    Subject subject = subject_of(row->function);
    subject.mark = !row->in_before ? " (new)" : !row->in_after ? " (gone)" : "";
    table.add(cells_of(row->changes[which], metric), std::move(subject));
  }
  out.heading(metric.is_counter() && metric.label == metric.key ? std::string(metric.key)
                                                                : capitalized(label_in(diff, metric)));
  table.print(out);
  print_omitted(all, rows.size(), "function", out);
  return true;
}

void print_ranks(const analysis::Diff& diff, size_t top, Terminal& out) {
  const auto longest = [](const analysis::FunctionDiff* row) {
    return std::max(row->ranks_before.value_or(analysis::RankSpread{}).max,
                    row->ranks_after.value_or(analysis::RankSpread{}).max);
  };
  std::vector<const analysis::FunctionDiff*> rows;
  for (const analysis::FunctionDiff& row : diff.functions) {
    if (longest(&row) > 0) rows.push_back(&row);
  }
  if (rows.empty()) return;
  std::stable_sort(rows.begin(), rows.end(), [&](const analysis::FunctionDiff* a, const analysis::FunctionDiff* b) {
    return longest(a) > longest(b);
  });
  analysis::keep_top(rows, (top + 1) / 2);
  Table table({{"", Column::kEssential, true}, {"min", 1}, {"mean"}, {"max"}, {"outlier"}}, "function");
  const auto add = [&](const char* side, const std::optional<analysis::RankSpread>& spread, const Function& function) {
    if (!spread) return;
    table.add({std::string(side),
               duration(spread->min),
               format_duration(spread->mean),
               duration(spread->max),
               {spread->outlier ? fmt::format("rank {}", *spread->outlier) : "", Style::kWarning}},
              subject_of(function));
  };
  for (const analysis::FunctionDiff* row : rows) {
    add("before", row->ranks_before, row->function);
    add("after", row->ranks_after, row->function);
  }
  out.heading("Self time over the ranks");
  table.print(out);
}

}  // namespace

void print_diff(const analysis::Diff& diff, const std::string& before_name, const std::string& after_name, size_t top,
                Terminal& out) {
  const auto side = [](const std::string& name, size_t runs) {
    return runs == 1 ? name : fmt::format("{} (the mean of {} runs)", name, runs);
  };
  for (const std::string& caveat : diff.caveats) out.paragraph(caveat, Style::kWarning);
  out.gap();
  out.paragraph(side(before_name, diff.before_runs), Style::kPlain, "Before  ");
  out.paragraph(side(after_name, diff.after_runs), Style::kPlain, "After   ");
  print_overall(diff, out);
  bool changed = false;
  for (const size_t which : analysis::listed_metrics(diff)) changed |= print_changes(diff, which, top, out);
  print_ranks(diff, top, out);
  const auto on_both_sides = [&](const char* key) { return diff.overall[diff.position_of(key)].on_both_sides(); };
  if (!std::ranges::any_of(std::array{"calls", "allocs", "cpu-self-ns", "blocked-ns"}, on_both_sides)) {
    out.heading("No calls, allocations, samples or waits were recorded on both sides, so no function can be compared.");
  } else if (!changed) {
    out.heading("No function changed.");
  }
  if (diff.before_runs + diff.after_runs > 2) return;
  out.gap();
  out.paragraph(
      "With one run a side, only large changes of time stand out from noise. To see smaller ones, give several runs "
      "after --before and --after.",
      Style::kFaint);
}

}  // namespace hperf::text
