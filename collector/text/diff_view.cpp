#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "collector/support/units.h"
#include "collector/text/views.h"
#include "collector/text/wording.h"

namespace hperf {
namespace {

// A function's change of time is worth a line from this share of the whole run's time.
constexpr double kLeastShareOfRun = 0.005;

struct Section {
  const char* title;
  Change Changes::*change;
  Unit unit;
};

constexpr Section kSections[] = {
    {"Calls", &Changes::calls, Unit::kCount},
    {"Allocations", &Changes::allocs, Unit::kCount},
    {"Allocated bytes", &Changes::alloc_bytes, Unit::kBytes},
    {"Leaked bytes", &Changes::leaked_bytes, Unit::kBytes},
    {"Self time", &Changes::self_ns, Unit::kNanoseconds},
};

Table change_table(std::string subject_title) {
  return {{{"before", 4}, {"after", 5}, {"change"}, {"", 3}, {"noise", 2}}, std::move(subject_title)};
}

std::string relative(const Change& change) {
  if (change.verdict == Verdict::kNoise) return "noise";
  if (change.before.value_or(0) == 0 || change.verdict == Verdict::kSame) return "";
  const double ratio = change.after.value_or(0) / *change.before;
  return ratio >= 10 ? fmt::format("x{:.0f}", ratio) : (ratio > 1 ? "+" : "") + format_percent(ratio - 1);
}

std::vector<Cell> cells_of(const Change& change, Unit unit, const FunctionDiff& row = {}) {
  const auto text = [&](std::optional<double> value, bool estimated) {
    return value_text(value ? std::optional(std::llround(*value)) : std::nullopt, unit, estimated);
  };
  const Style style = !change.moved() ? Style::kFaint : change.delta() > 0 ? Style::kBad : Style::kGood;
  std::string delta = (change.delta() > 0 ? "+" : "") + format_value(change.delta(), unit);
  if (change.verdict == Verdict::kSame) delta = change.before && change.after ? "same" : kMissing;
  return {text(change.before, row.estimated_before),
          text(change.after, row.estimated_after),
          {delta, style},
          {relative(change), style},
          {change.noise.value_or(0) > 0 ? "±" + format_value(change.noise.value_or(0), unit) : "", Style::kFaint}};
}

void print_overall(const Diff& diff, Terminal& out) {
  Table table = change_table("whole run");
  const auto add = [&](const char* title, const Change& change, Unit unit) {
    if (change.before || change.after) table.add(cells_of(change, unit), {title});
  };
  add("calls", diff.overall.calls, Unit::kCount);
  add("allocations", diff.overall.allocs, Unit::kCount);
  add("allocated bytes", diff.overall.alloc_bytes, Unit::kBytes);
  add("peak bytes", diff.overall.peak_bytes, Unit::kBytes);
  add(diff.cut_short ? "bytes still allocated" : "leaked bytes", diff.overall.leaked_bytes, Unit::kBytes);
  add("time in functions", diff.overall.self_ns, Unit::kNanoseconds);
  add("wall time", diff.wall_ns, Unit::kNanoseconds);
  out.gap();
  table.print(out);
}

// Returns whether it had anything to show.
bool print_section(const Diff& diff, const Section& section, size_t top, Terminal& out) {
  const Change& overall = diff.overall.*section.change;
  const double least = section.unit == Unit::kNanoseconds && top != 0
                           ? kLeastShareOfRun * std::max(overall.before.value_or(0), overall.after.value_or(0))
                           : 0;
  const auto size_of = [&](const FunctionDiff* row) { return std::abs((row->changes.*section.change).delta()); };
  std::vector<const FunctionDiff*> rows;
  for (const FunctionDiff& row : diff.functions) {
    if ((row.changes.*section.change).moved() && size_of(&row) >= least) rows.push_back(&row);
  }
  if (rows.empty()) return false;
  std::stable_sort(rows.begin(), rows.end(),
                   [&](const FunctionDiff* a, const FunctionDiff* b) { return size_of(a) > size_of(b); });
  const size_t all = rows.size();
  keep_top(rows, top);
  Table table = change_table("function");
  for (const FunctionDiff* row : rows) {
    Subject subject = subject_of(row->function);
    subject.mark = !row->in_before ? " (new)" : !row->in_after ? " (gone)" : "";
    table.add(cells_of(row->changes.*section.change, section.unit, *row), std::move(subject));
  }
  out.heading(diff.cut_short && section.change == &Changes::leaked_bytes ? "Bytes still allocated" : section.title);
  table.print(out);
  print_omitted(all, rows.size(), "function", out);
  return true;
}

void print_ranks(const Diff& diff, size_t top, Terminal& out) {
  const auto longest = [](const FunctionDiff* row) {
    return std::max(row->ranks_before.value_or(RankSpread{}).max, row->ranks_after.value_or(RankSpread{}).max);
  };
  std::vector<const FunctionDiff*> rows;
  for (const FunctionDiff& row : diff.functions) {
    if (longest(&row) > 0) rows.push_back(&row);
  }
  if (rows.empty()) return;
  std::stable_sort(rows.begin(), rows.end(),
                   [&](const FunctionDiff* a, const FunctionDiff* b) { return longest(a) > longest(b); });
  keep_top(rows, (top + 1) / 2);
  Table table({{"", Column::kEssential, true}, {"min", 1}, {"mean"}, {"max"}, {"outlier"}}, "function");
  const auto add = [&](const char* side, const std::optional<RankSpread>& spread, const Function& function) {
    if (!spread) return;
    table.add({std::string(side),
               duration(spread->min),
               format_duration(spread->mean),
               duration(spread->max),
               {spread->outlier ? fmt::format("rank {}", *spread->outlier) : "", Style::kWarning}},
              subject_of(function));
  };
  for (const FunctionDiff* row : rows) {
    add("before", row->ranks_before, row->function);
    add("after", row->ranks_after, row->function);
  }
  out.heading("Self time over the ranks");
  table.print(out);
}

}  // namespace

void print_diff(const Diff& diff, const std::string& before_name, const std::string& after_name, size_t top,
                Terminal& out) {
  const auto side = [](const std::string& name, size_t runs) {
    return runs == 1 ? name : fmt::format("{} (the mean of {} runs)", name, runs);
  };
  out.paragraph(side(before_name, diff.before_runs), Style::kPlain, "Before  ");
  out.paragraph(side(after_name, diff.after_runs), Style::kPlain, "After   ");
  print_overall(diff, out);
  bool changed = false;
  for (const Section& section : kSections) changed |= print_section(diff, section, top, out);
  print_ranks(diff, top, out);
  const auto on_both_sides = [](const Change& change) { return change.before && change.after; };
  if (!on_both_sides(diff.overall.calls) && !on_both_sides(diff.overall.allocs)) {
    out.heading("Neither calls nor allocations were recorded on both sides, so no function can be compared.");
  } else if (!changed) {
    out.heading("No function changed.");
  }
  if (diff.before_runs + diff.after_runs > 2) return;
  out.gap();
  out.paragraph(
      "With one run a side, a change of time may be noise. To be sure, give several runs after --before and --after.",
      Style::kFaint);
}

}  // namespace hperf
