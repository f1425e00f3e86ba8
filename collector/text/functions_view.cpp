#include <fmt/format.h>

#include <algorithm>

#include "collector/analysis/overview.h"
#include "collector/analysis/ranks.h"
#include "collector/model/cpu.h"
#include "collector/support/units.h"
#include "collector/text/views.h"
#include "collector/text/wording.h"

namespace hperf::text {
namespace {

constexpr size_t kTopOfSideTables = 8;

struct MetricColumn {
  std::string_view key;
  int importance;
  std::string_view title;  // Or else the metric's name.
};

std::vector<MetricColumn> cpu_columns() { return {{"cpu-self-ns", 9, "cpu"}, {"cpu-total-ns", 8, "with callees"}}; }

// The first one orders the table, and has the shares.
std::vector<MetricColumn> usual_columns(const Profile& profile) {
  std::vector<MetricColumn> columns;
  if (has_timed_calls(profile)) {
    columns = {{"self-ns", 9}, {"total-ns", 8}, {"calls", 8}, {"p50-ns", 3}, {"p99-ns", 5}, {"max-ns", 4}};
    if (has_waits(profile)) {
      columns[0] = {"waiting-ns", 7};
      columns.insert(columns.begin(), {"running-ns", 9});
    }
  } else if (measured_path_metrics(profile)[0].source == Source::kSamples) {
    columns = cpu_columns();
    if (!profile.waits.empty()) columns.push_back({"blocked-ns", 7, "waiting"});
  } else {
    return {{"allocs", 9},
            {"alloc-bytes", 8},
            {"peak-bytes", 6},
            {knows_lost_blocks(profile) ? "lost-bytes" : "leaked-bytes", 7}};
  }
  if (profile.heap) columns.push_back({"allocs", 6});
  return columns;
}

std::vector<MetricColumn> columns_for(const Profile& profile, const std::string& sort) {
  std::vector<MetricColumn> columns = usual_columns(profile);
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

// Below an instrumented call, whose own time holds its time.
bool is_within_a_call(const Function& function) { return !function.timed() && function.allocates_for_caller; }

std::vector<Index> listed_functions(const Profile& profile, analysis::FunctionChoice selection) {
  const bool is_usual_order = selection.sort.empty();
  if (is_usual_order) selection.sort = usual_columns(profile)[0].key;
  const bool wants_cpu =
      selection.sort != "name" && require_function_metric(profile, selection.sort).source == Source::kSamples;
  std::vector<Index> functions = analysis::select_functions(profile, selection);
  std::erase_if(functions, [&](Index index) {
    const Function& function = profile.functions[index];
    const Costs& costs = function.costs;
    if (wants_cpu && function.cpu_total_ns != 0) return false;
    return is_within_a_call(function) || (costs.calls == 0 && costs.total_ns == 0 && costs.allocs == 0 &&
                                          costs.own_cpu_ns == 0 && costs.own_blocked_ns == 0);
  });
  if (is_usual_order && is_sampled(profile)) {
    const auto waiting = [&](Index index) { return profile.functions[index].costs.own_blocked_ns; };
    const auto has_run = [&](Index index) {
      return profile.functions[index].running.amount > 0 || profile.functions[index].costs.cpu_self_ns > 0;
    };
    // Those without a sample would go by name.
    std::ranges::stable_sort(std::find_if(functions.rbegin(), functions.rend(), has_run).base(), functions.end(),
                             std::greater(), waiting);
  }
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
  if (any([](const Function& function) { return function.total_range || function.self_range; }))
    out.paragraph("a range that holds the true time, which the hooks' cost drowns; ~ marks a rough one", Style::kFaint,
                  ".. ");
  if (any([](const Function& function) { return function.unhooked; }))
    out.paragraph("its hooks were taken out, so only some calls were counted", Style::kFaint, "≥ ");
  if (has_timed_calls(profile) &&
      any([](const Function& function) { return function.running.standing == Standing::kSampled; }))
    out.paragraph("by samples of CPU time", Style::kFaint, "≈ ");
}

void print_table(const Profile& profile, const std::vector<Index>& functions, const std::vector<MetricColumn>& wanted,
                 Terminal& out) {
  std::vector<Column> columns;
  std::vector<Metric> metrics;
  for (const MetricColumn& column : wanted) {
    metrics.push_back(require_function_metric(profile, column.key));
    columns.push_back(
        {std::string(column.title.empty() ? title_of(profile, metrics.back()) : column.title), column.importance});
  }
  columns.insert(columns.begin() + 1, {"share", 2});
  Amount whole = metrics[0].source == Source::kSamples ? cpu_totals(profile).own_ns() : 0;
  for (const Function& function : profile.functions)
    whole += metrics[0].source == Source::kSamples ? 0 : metrics[0].of(function).amount;

  Table table(columns, "function");
  for (const Index index : functions) {
    const Function& function = profile.functions[index];
    std::vector<Cell> cells;
    cells.reserve(columns.size());
    for (const Metric& metric : metrics) {
      const Value value = listed_value(function, metric);
      const bool is_no_wait = metric.source == Source::kWaits && &metric != metrics.data() && value.amount == 0;
      cells.emplace_back(is_no_wait ? "" : format_value(value, metric.unit));
    }
    const Value part = metrics[0].of(function);
    cells.insert(
        cells.begin() + 1,
        {part.known() && part.standing != Standing::kRange ? share(part.rounded(), std::llround(whole)) : kMissing});
    Subject subject = subject_of(function);
    if (function.too_short) subject.mark = " *";
    table.add(std::move(cells), std::move(subject));
  }
  table.print(out);
}

// Those that the first table has not listed.
void print_library_time(const Profile& profile, analysis::FunctionChoice selection, const std::vector<Index>& listed,
                        size_t top, Terminal& out) {
  if (!has_timed_calls(profile) || !is_sampled(profile)) return;
  selection.sort = cpu_columns()[0].key;
  std::vector<Index> functions = analysis::select_functions(profile, selection);
  const std::vector<bool> is_listed = mask_of(profile, listed);
  constexpr double kFewestSamples = 5;  // fewer are noise
  const int64_t least_ns = top == 0 ? 1
                                    : std::max<int64_t>(cpu_totals(profile).own_ns() / 100 + 1,
                                                        std::llround(kFewestSamples * sample_period_ns(profile)));
  std::erase_if(functions, [&](Index at) {
    return is_listed[at] || !is_within_a_call(profile.functions[at]) ||
           profile.functions[at].costs.cpu_self_ns < least_ns;
  });
  analysis::keep_top(functions, top);
  if (functions.empty()) return;
  out.heading("Within those, in code without hooks");
  print_table(profile, functions, cpu_columns(), out);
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
    table.add({duration(tick.total_ns), format_count(tick.count), duration(tick.shortest_ns(), false),
               duration(tick.total_ns / tick.count), duration(tick.longest_ns(), false)},
              {tick.tag});
  }
  out.heading("Ticks");
  table.print(out);
  print_omitted(all, ticks.size(), "tag", out);
}

// One thread's share of each function. Percentiles are not kept by thread.
void print_thread(const Profile& profile, const Thread& thread, const std::vector<Index>& chosen, size_t top,
                  Terminal& out) {
  const bool is_timed = thread.calls > 0 || thread.total_ns > 0, by_cpu = !is_timed && thread.samples;
  const std::string running = thread.times ? ", " + duration(thread.times->running_ns()) + " on a CPU" : "";
  out.heading(fmt::format("{}: {}{}{}", analysis::thread_title(profile, thread),
                          by_cpu ? "" : count_of(thread.calls, "call") + ", ",
                          duration(is_timed ? thread.total_ns : thread.end_ns - thread.start_ns), running));
  if (!thread.open.empty()) out.paragraph(open_path(profile, thread), Style::kPlain, "Open at its end: ");
  const std::vector<Costs> costs = costs_by_function(thread.tree, profile.functions.size());
  std::vector<Index> functions;
  std::copy_if(chosen.begin(), chosen.end(), std::back_inserter(functions), [&](Index at) {
    return costs[at].calls > 0 || costs[at].total_ns > 0 || costs[at].allocs > 0 ||
           costs[at].own_cpu_ns + costs[at].own_blocked_ns > 0;
  });
  const auto weight = [&](Index at) {
    const Costs& own = costs[at];
    return std::tuple(by_cpu ? own.cpu_self_ns : own.self_ns - own.own_blocked_ns, own.own_blocked_ns, own.allocs);
  };
  std::ranges::stable_sort(functions, std::greater(), weight);
  analysis::keep_top(functions, top);

  Table table({{by_cpu ? "cpu" : "self"}, {"share", 1}, {"waiting", 5}, {"total", 3}, {"calls", 4}, {"allocs", 2}},
              "function");
  for (const Index index : functions) {
    const Costs& own = costs[index];
    const Function& function = profile.functions[index];
    const auto timed = [&](const std::string& text) {
      return by_cpu ? "" : function.timed() && !function.unhooked ? text : kMissing;
    };
    const auto rough = [&](bool estimated, const std::optional<TimeRange>& range) { return estimated || range; };
    table.add({by_cpu ? sampled_duration(own.cpu_self_ns)
                      : timed(duration(own.self_ns, rough(own.self_estimated(), function.self_range))),
               by_cpu ? share(own.cpu_self_ns, thread.samples->cpu_ns) : timed(share(own.self_ns, thread.total_ns)),
               own.own_blocked_ns != 0 ? duration(own.own_blocked_ns) : "",
               timed(duration(own.total_ns, rough(own.estimated, function.total_range))),
               timed(format_count(own.calls)), profile.heap ? format_count(own.allocs) : ""},
              subject_of(function));
  }
  table.print(out);
}

}  // namespace

void print_function_table(const Profile& profile, const std::vector<Index>& functions, const std::string& sort,
                          Terminal& out) {
  print_table(profile, functions, columns_for(profile, sort), out);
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
  const size_t side_top = top == 0 ? 0 : std::max(kTopOfSideTables, top / 2);
  print_library_time(profile, selection, functions, side_top, out);
  analysis::keep_top(functions, side_top);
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
