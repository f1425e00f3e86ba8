#include <fmt/format.h>

#include <algorithm>

#include "collector/analysis/overview.h"
#include "collector/analysis/ranks.h"
#include "collector/support/units.h"
#include "collector/text/views.h"
#include "collector/text/wording.h"

namespace hperf::text {
namespace {

constexpr size_t kTopOfSideTables = 8;

struct MetricColumn {
  std::string_view key;
  int importance;
};

std::vector<MetricColumn> columns_for(const Profile& profile, const std::string& sort) {
  std::vector<MetricColumn> columns = {{"allocs", 9}, {"alloc-bytes", 8}, {"peak-bytes", 6}, {"leaked-bytes", 7}};
  if (overall_costs(profile).calls > 0) {
    columns = {{"self-ns", 9}, {"total-ns", 8}, {"calls", 8}, {"p50-ns", 3}, {"p99-ns", 5}, {"max-ns", 4}};
    if (profile.heap) columns.push_back({"allocs", 6});
  }
  const std::string_view key =
      sort.empty() || sort == "name" ? columns[0].key : require_function_metric(profile, sort).key;
  const auto sorted = std::ranges::find(columns, key, &MetricColumn::key);
  if (sorted == columns.end()) {
    columns.push_back({key, Column::kEssential});
  } else {
    sorted->importance = Column::kEssential;
  }
  return columns;
}

Value listed_value(const Function& function, const Metric& metric) {
  const bool is_a_sum = function.kind == FunctionKind::kMarker && function.costs.calls == 0;
  return is_a_sum && metric.call_cost == &CallCosts::calls ? Value() : metric.own_value(function);
}

std::vector<Index> listed_functions(const Profile& profile, const analysis::FunctionChoice& selection) {
  std::vector<Index> functions = analysis::select_functions(profile, selection);
  std::erase_if(functions, [&](Index function) {
    const Costs& costs = profile.functions[function].costs;
    return costs.calls == 0 && costs.total_ns == 0 && costs.allocs == 0;
  });
  return functions;
}

void print_legend(const Profile& profile, const std::vector<Index>& functions, Terminal& out) {
  const auto any = [&](auto test) {
    return std::any_of(functions.begin(), functions.end(), [&](Index at) { return test(profile.functions[at]); });
  };
  if (any([](const Function& function) { return function.too_short; })) {
    out.paragraph("too short to time: a call takes less than its hooks do, so the times are rough", Style::kFaint,
                  "* ");
  }
  if (any([](const Function& function) { return function.costs.self_estimated(); })) print_estimate_legend(out);
}

Column counter_column(const Metric& metric) {
  const std::string title = std::string(metric.or_label(metric.counter_heading)) + (metric.multiplexed() ? "?" : "");
  return {title, metric.unit == Unit::kNanoseconds ? 9 : metric.unit == Unit::kRatio ? 8 : metric.is_counter() ? 5 : 7};
}

void print_counters(const Profile& profile, const std::vector<Index>& functions, Terminal& out) {
  // Times and what follows from counters say more than the plain counts, and come first.
  std::vector<Metric> metrics;
  for (const bool plain : {false, true}) {
    for (const Metric& metric : function_metrics(profile)) {
      if (metric.source == Source::kCounters && metric.available() &&
          (metric.is_counter() && metric.unit == Unit::kCount) == plain)
        metrics.push_back(metric);
    }
  }
  if (metrics.empty()) return;
  std::vector<Column> columns;
  columns.reserve(metrics.size());
  for (const Metric& metric : metrics) columns.push_back(counter_column(metric));
  Table table(columns, "function");
  for (const Index index : functions) {
    const Function& function = profile.functions[index];
    if (!function.timed()) continue;
    std::vector<Cell> cells;
    cells.reserve(columns.size());
    for (const Metric& metric : metrics) {
      const Value value = metric.of(function);
      cells.emplace_back(value.known() ? format_value(value, metric.unit) : "");
    }
    table.add(std::move(cells), subject_of(function));
  }
  if (table.empty()) return;
  out.heading("Counters, without callees");
  table.print(out);
  if (std::ranges::any_of(metrics, &Metric::multiplexed))
    out.paragraph("multiplexed: counted for only part of the time", Style::kFaint, "? ");
}

void print_ranks(const Profile& profile, const std::vector<Index>& functions, Terminal& out) {
  if (profile.ranks.size() < 2) return;
  Table table({{"min"}, {"mean"}, {"max"}, {"max/mean", 1}, {"outlier"}}, "function");
  for (const Index index : functions) {
    if (!profile.functions[index].timed()) continue;
    const analysis::RankSpread spread = analysis::rank_spread(profile, index, &CallCosts::self_ns);
    const bool estimated = profile.functions[index].costs.self_estimated();
    table.add({duration(spread.min, estimated),
               duration(spread.mean, estimated),
               duration(spread.max, estimated),
               spread.mean > 0 ? fmt::format("{:.2f}", static_cast<double>(spread.max) / spread.mean) : kMissing,
               {spread.outlier ? fmt::format("rank {}", *spread.outlier) : "", Style::kWarning}},
              subject_of(profile.functions[index]));
  }
  if (table.empty()) return;
  out.heading("Self time over " + count_of(static_cast<int64_t>(profile.ranks.size()), "rank"));
  table.print(out);
}

void print_ticks(const Profile& profile, size_t top, Terminal& out) {
  std::vector<Tick> ticks = profile.ticks;
  std::erase_if(ticks, [](const Tick& tick) { return tick.count == 0; });
  if (ticks.empty()) return;
  std::stable_sort(ticks.begin(), ticks.end(), [](const Tick& a, const Tick& b) { return a.total_ns > b.total_ns; });
  const size_t all = ticks.size();
  analysis::keep_top(ticks, top);
  Table table({{"total"}, {"count"}, {"min", 1}, {"mean", 3}, {"max", 2}}, "tag");
  for (const Tick& tick : ticks) {
    table.add({duration(tick.total_ns), format_count(tick.count), duration(tick.min_ns),
               duration(tick.total_ns / tick.count), duration(tick.max_ns)},
              {tick.tag});
  }
  out.heading("Ticks");
  table.print(out);
  print_omitted(all, ticks.size(), "tag", out);
}

// One thread's share of each function. Percentiles are not kept by thread.
void print_thread(const Profile& profile, const Thread& thread, const std::vector<Index>& chosen, size_t top,
                  Terminal& out) {
  out.heading(fmt::format("{}: {}, {}", analysis::thread_title(profile, thread), count_of(thread.calls, "call"),
                          duration(thread.calls > 0 ? thread.total_ns : thread.end_ns - thread.start_ns)));
  if (!thread.open.empty()) out.paragraph(open_path(profile, thread), Style::kPlain, "Open at its end: ");
  const std::vector<Costs> costs = costs_by_function(thread.tree, profile.functions.size());
  std::vector<Index> functions;
  std::copy_if(chosen.begin(), chosen.end(), std::back_inserter(functions),
               [&](Index at) { return costs[at].calls > 0 || costs[at].total_ns > 0 || costs[at].allocs > 0; });
  std::stable_sort(functions.begin(), functions.end(), [&](Index a, Index b) {
    return std::pair(costs[a].self_ns, costs[a].allocs) > std::pair(costs[b].self_ns, costs[b].allocs);
  });
  analysis::keep_top(functions, top);
  Table table({{"self"}, {"share", 1}, {"total", 3}, {"calls", 4}, {"allocs", 2}}, "function");
  for (const Index index : functions) {
    const Costs& own = costs[index];
    const bool timed = profile.functions[index].timed();
    const auto shown = [&](const std::string& text) { return timed ? text : kMissing; };
    table.add({shown(duration(own.self_ns, own.self_estimated())), shown(share(own.self_ns, thread.total_ns)),
               shown(duration(own.total_ns, own.estimated)), shown(format_count(own.calls)),
               profile.heap ? format_count(own.allocs) : ""},
              subject_of(profile.functions[index]));
  }
  table.print(out);
}

}  // namespace

void print_function_table(const Profile& profile, const std::vector<Index>& functions, const std::string& sort,
                          Terminal& out) {
  std::vector<Column> columns;
  std::vector<Metric> metrics;
  for (const MetricColumn& column : columns_for(profile, sort)) {
    metrics.push_back(require_function_metric(profile, column.key));
    columns.push_back({std::string(metrics.back().name()), column.importance});
  }
  columns.insert(columns.begin() + 1, {"share", 2});
  const Costs overall = overall_costs(profile);
  const int64_t whole = overall.calls > 0 ? overall.self_ns : overall.allocs;
  Table table(columns, "function");
  for (const Index index : functions) {
    const Function& function = profile.functions[index];
    std::vector<Cell> cells;
    cells.reserve(columns.size());
    for (const Metric& metric : metrics) cells.emplace_back(format_value(listed_value(function, metric), metric.unit));
    const Value part = metrics[0].of(function);
    cells.insert(cells.begin() + 1, {part.known() ? share(part.rounded(), whole) : kMissing});
    Subject subject = subject_of(function);
    if (function.too_short) subject.mark = " *";
    table.add(std::move(cells), std::move(subject));
  }
  table.print(out);
  print_legend(profile, functions, out);
}

void print_functions(const Profile& profile, const analysis::FunctionChoice& selection, size_t top, Terminal& out) {
  std::vector<Index> functions = listed_functions(profile, selection);
  const size_t all = functions.size();
  analysis::keep_top(functions, top);
  out.gap();
  if (functions.empty() && !(selection.name + selection.file).empty()) {
    out.paragraph("No function matches. The standard library's are listed only with --no-fold.");
  }
  print_function_table(profile, functions, selection.sort, out);
  print_omitted(all, functions.size(), "function", out);
  if (top != 0) analysis::keep_top(functions, std::max(kTopOfSideTables, top / 2));
  print_counters(profile, functions, out);
  print_ranks(profile, functions, out);
  print_ticks(profile, top, out);
}

void print_threads(const Profile& profile, const analysis::FunctionChoice& selection, size_t top, Terminal& out) {
  const std::vector<Index> chosen = listed_functions(profile, selection);
  for (const Thread& thread : profile.threads) print_thread(profile, thread, chosen, top, out);
  if (overall_costs(profile).estimated) print_estimate_legend(out);
}

}  // namespace hperf::text
