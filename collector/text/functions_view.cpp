#include <fmt/format.h>

#include <algorithm>

#include "collector/analysis/overview.h"
#include "collector/analysis/ranks.h"
#include "collector/support/units.h"
#include "collector/text/views.h"
#include "collector/text/wording.h"

namespace hperf {
namespace {

constexpr size_t kTopOfSideTables = 8;

struct FigureColumn {
  std::string key;
  int importance;
};

std::string title_of(const std::string& key) { return key.substr(0, key.rfind("-ns")); }

bool is_timed(const Profile& profile) { return overall_costs(profile).calls > 0; }

std::vector<FigureColumn> columns_for(const Profile& profile, const std::string& sort) {
  std::vector<FigureColumn> columns = {{"allocs", 9}, {"alloc-bytes", 8}, {"peak-bytes", 6}, {"leaked-bytes", 7}};
  if (is_timed(profile)) {
    columns = {{"self-ns", 9}, {"total-ns", 8}, {"calls", 8}, {"p50-ns", 3}, {"p99-ns", 5}, {"max-ns", 4}};
    if (profile.heap) columns.push_back({"allocs", 6});
  }
  const std::string key = sort.empty() || sort == "name" ? columns[0].key : require_figure(profile, sort).key;
  const auto sorted =
      std::find_if(columns.begin(), columns.end(), [&](const FigureColumn& column) { return column.key == key; });
  if (sorted == columns.end()) {
    columns.push_back({key, Column::kEssential});
  } else {
    sorted->importance = Column::kEssential;
  }
  return columns;
}

// A single call that is shorter than its hooks overlaps them, so its figure would be noise.
std::string figure_text(const Function& function, const Figure& figure, double hook_ns) {
  const std::optional<int64_t> value = figure.of(function);
  if (function.kind == FunctionKind::kMarker && value == 0 && figure.key == "calls") return kMissing;
  if (function.allocates_for_caller && is_heap_figure(figure.key)) return kMissing;
  const bool of_one_call = figure.unit == Unit::kNanoseconds && (figure.key[0] == 'p' || figure.key[0] == 'm');
  if (value && of_one_call && static_cast<double>(*value) < hook_ns) return "<" + format_duration(hook_ns);
  return value_text(value, figure.unit,
                    figure.key == "self-ns" ? function.costs.self_estimated() : function.costs.estimated);
}

std::vector<Index> listed_functions(const Profile& profile, const Selection& selection) {
  std::vector<Index> functions = select_functions(profile, selection);
  std::erase_if(functions, [&](Index function) {
    const Costs& costs = profile.functions[function].costs;
    return costs.calls == 0 && costs.total_ns == 0 && costs.heap.allocs == 0;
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

void print_counters(const Profile& profile, const std::vector<Index>& functions, Terminal& out) {
  std::vector<Column> columns;
  std::vector<Figure> figures;
  bool multiplexed = false;
  for (const Figure& figure : counter_figures(profile)) {
    const Index which = find_counter(profile, figure.key);
    if (which == kNone) continue;
    multiplexed |= profile.counters[which].multiplexed;
    const bool is_cpu = figure.key == "cpu-time";
    figures.insert(is_cpu ? figures.begin() : figures.end(), figure);
    columns.insert(
        is_cpu ? columns.begin() : columns.end(),
        {is_cpu ? "running" : figure.key + (profile.counters[which].multiplexed ? "?" : ""), is_cpu ? 9 : 5});
  }
  if (figures.empty()) return;
  const auto after_cpu = static_cast<ptrdiff_t>(figures[0].key == "cpu-time");
  columns.insert(columns.begin() + after_cpu, {{"waiting", 9}, {"IPC", 8}, {"mispredicted", 7}, {"cache missed", 7}});
  Table table(columns, "function");
  for (const Index index : functions) {
    const Function& function = profile.functions[index];
    if (!function.timed()) continue;
    std::vector<Cell> cells;
    cells.reserve(columns.size());
    for (const Figure& figure : figures)
      cells.emplace_back((function.costs.self_estimated() ? "~" : "") + value_text(figure.of(function), figure.unit));
    const Derived derived = derive(profile, function);
    const auto percent = [](std::optional<double> rate) { return rate ? format_percent(*rate) : ""; };
    cells.insert(
        cells.begin() + after_cpu,
        {derived.waiting_ns ? value_text(derived.waiting_ns, Unit::kNanoseconds, function.costs.self_estimated()) : "",
         derived.ipc ? fmt::format("{:.2f}", *derived.ipc) : "", percent(derived.branch_miss_rate),
         percent(derived.cache_miss_rate)});
    table.add(std::move(cells), subject_of(function));
  }
  if (table.empty()) return;
  out.heading("Counters, without callees");
  table.print(out);
  if (multiplexed) out.paragraph("multiplexed: counted for only part of the time", Style::kFaint, "? ");
}

void print_ranks(const Profile& profile, const std::vector<Index>& functions, Terminal& out) {
  if (profile.ranks.size() < 2) return;
  Table table({{"min"}, {"mean"}, {"max"}, {"max/mean", 1}, {"outlier"}}, "function");
  for (const Index index : functions) {
    if (!profile.functions[index].timed()) continue;
    const RankSpread spread = rank_spread(profile, index, &RankCosts::self_ns);
    const std::string mark = profile.functions[index].costs.self_estimated() ? "~" : "";
    table.add({mark + duration(spread.min),
               mark + format_duration(spread.mean),
               mark + duration(spread.max),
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
  keep_top(ticks, top);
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
  out.heading(fmt::format("{}: {}, {}", thread_title(profile, thread), count_of(thread.calls, "call"),
                          duration(thread.calls > 0 ? thread.total_ns : thread.end_ns - thread.start_ns)));
  if (!thread.open.empty()) out.paragraph(open_path(profile, thread), Style::kPlain, "Open at its end: ");
  const std::vector<Costs> costs = costs_by_function(thread.tree, profile.functions.size());
  std::vector<Index> functions;
  std::copy_if(chosen.begin(), chosen.end(), std::back_inserter(functions),
               [&](Index at) { return costs[at].calls > 0 || costs[at].total_ns > 0 || costs[at].heap.allocs > 0; });
  std::stable_sort(functions.begin(), functions.end(), [&](Index a, Index b) {
    return std::pair(costs[a].self_ns, costs[a].heap.allocs) > std::pair(costs[b].self_ns, costs[b].heap.allocs);
  });
  keep_top(functions, top);
  Table table({{"self"}, {"share", 1}, {"total", 3}, {"calls", 4}, {"allocs", 2}}, "function");
  for (const Index index : functions) {
    const Costs& own = costs[index];
    const bool timed = profile.functions[index].timed();
    const auto shown = [&](const std::string& text) { return timed ? text : kMissing; };
    table.add(
        {shown(value_text(own.self_ns, Unit::kNanoseconds, own.self_estimated())),
         shown(share(own.self_ns, thread.total_ns)), shown(value_text(own.total_ns, Unit::kNanoseconds, own.estimated)),
         shown(format_count(own.calls)), profile.heap ? format_count(own.heap.allocs) : ""},
        subject_of(profile.functions[index]));
  }
  table.print(out);
}

}  // namespace

void print_function_table(const Profile& profile, const std::vector<Index>& functions, const std::string& sort,
                          Terminal& out) {
  std::vector<Column> columns;
  std::vector<Figure> figures;
  for (const FigureColumn& column : columns_for(profile, sort)) {
    columns.push_back({title_of(column.key), column.importance});
    figures.push_back(require_figure(profile, column.key));
  }
  columns.insert(columns.begin() + 1, {"share", 2});
  const Costs overall = overall_costs(profile);
  const int64_t whole = overall.calls > 0 ? overall.self_ns : overall.heap.allocs;
  const double hook = profile.raw ? 0 : hook_ns(profile);
  Table table(columns, "function");
  for (const Index index : functions) {
    const Function& function = profile.functions[index];
    std::vector<Cell> cells;
    cells.reserve(columns.size());
    for (const Figure& figure : figures) cells.emplace_back(figure_text(function, figure, hook));
    const std::optional<int64_t> part = figures[0].of(function);
    cells.insert(cells.begin() + 1, {part ? share(*part, whole) : kMissing});
    Subject subject = subject_of(function);
    if (function.too_short) subject.mark = " *";
    table.add(std::move(cells), std::move(subject));
  }
  table.print(out);
  print_legend(profile, functions, out);
}

void print_functions(const Profile& profile, const Selection& selection, size_t top, Terminal& out) {
  std::vector<Index> functions = listed_functions(profile, selection);
  const size_t all = functions.size();
  keep_top(functions, top);
  out.gap();
  if (functions.empty() && !(selection.name + selection.file).empty()) {
    out.paragraph("No function matches. The standard library's are listed only with --no-fold.");
  }
  print_function_table(profile, functions, selection.sort, out);
  print_omitted(all, functions.size(), "function", out);
  if (top != 0) keep_top(functions, std::max(kTopOfSideTables, top / 2));
  print_counters(profile, functions, out);
  print_ranks(profile, functions, out);
  print_ticks(profile, top, out);
}

void print_threads(const Profile& profile, const Selection& selection, size_t top, Terminal& out) {
  const std::vector<Index> chosen = listed_functions(profile, selection);
  for (const Thread& thread : profile.threads) print_thread(profile, thread, chosen, top, out);
  if (overall_costs(profile).estimated) print_estimate_legend(out);
}

}  // namespace hperf
