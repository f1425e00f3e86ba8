#include "collector/exports/json_output.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "collector/analysis/overhead.h"
#include "collector/analysis/overview.h"
#include "collector/analysis/ranks.h"
#include "collector/analysis/wrappers.h"
#include "collector/exports/time_json.h"
#include "collector/model/metric.h"

namespace hperf::exports {
namespace {

// A document with the `count` rows of the list under `key` made and written one at a time. As one tree they would
// take several times the memory of their text.
template <typename MakeRow, typename Write>
void write_document(const char* filetype, const OrderedJson& body, const char* key, size_t count, const MakeRow& row,
                    const Write& write) {
  const std::string frame = document(filetype, body);
  const std::string opening = std::string("\n \"") + key + "\": [";
  const size_t inside = frame.find(opening) + opening.size();
  write(frame.substr(0, inside));
  for (size_t at = 0; at < count; ++at) {
    std::string text = at == 0 ? "\n  " : ",\n  ";
    for (const char letter : dump(row(at), 1)) {
      text += letter;
      if (letter == '\n') text += "  ";
    }
    write(text);
  }
  write((count == 0 ? "" : "\n ") + frame.substr(inside));
}

OrderedJson number_of(const Value& value, Unit unit) {
  if (!value.known() || value.standing == Standing::kAtLeast) return {};
  return is_whole(unit) ? OrderedJson(value.rounded()) : OrderedJson(static_cast<double>(value.amount));
}

OrderedJson place_of(const Function& function, const std::string& file, int32_t line) {
  return {{"name", function.name},
          {"signature", function.signature},
          {"file", or_null(file)},
          {"line", line == 0 ? OrderedJson() : OrderedJson(line)}};
}

OrderedJson place_of(const Function& function) { return place_of(function, function.file, function.line); }

OrderedJson names_of(const Profile& profile, const std::vector<Index>& functions) {
  return list_of(functions, [&](Index function) { return profile.functions[function].name; });
}

OrderedJson spread_of(const analysis::RankSpread& spread) {
  return {{"min", spread.min},           {"mean", spread.mean},         {"max", spread.max},
          {"min-rank", spread.min_rank}, {"max-rank", spread.max_rank}, {"outlier", or_null(spread.outlier)}};
}

OrderedJson heap_values(const std::vector<Metric>& metrics, const HeapCosts& costs) {
  OrderedJson values = OrderedJson::object();
  for (const Metric& metric : metrics) values[metric.key] = number_of(metric.of(costs), metric.unit);
  return values;
}

OrderedJson heap_totals(const Profile& profile) {
  const std::optional<Heap>& heap = profile.heap;
  OrderedJson totals = heap_values(heap_metrics(profile), heap ? heap->totals : HeapCosts());
  totals.erase("mapped-bytes");
  totals["frees"] = heap ? OrderedJson(heap->frees) : OrderedJson();
  totals["unknown-frees"] = heap ? OrderedJson(heap->unknown_frees) : OrderedJson();
  return totals;
}

OrderedJson mapped_totals(const Profile& profile) {
  const MappedSizes sizes = profile.heap ? profile.heap->mapped : MappedSizes();
  const auto figure = [&](int64_t bytes) { return knows_mappings(profile) ? OrderedJson(bytes) : OrderedJson(); };
  return {{"peak-bytes", profile.unrecorded.contains("peak-bytes") ? OrderedJson() : figure(sizes.peak_bytes)},
          {"live-bytes", figure(sizes.live_bytes)}};
}

OrderedJson resident_json(const Profile& profile) {
  const Process* process = largest_resident_process(profile);
  if (process == nullptr) return {};
  const ResidentPeak& peak = process->heap.value().resident.value();
  return {{"pid", or_null(process->pid)},
          {"peak-bytes", peak.bytes},
          {"heap-bytes", peak.heap_bytes},
          {"mapped-bytes", or_null(peak.mapped_bytes)},
          {"other-bytes", or_null(peak.other_bytes())},
          {"profiler-bytes", peak.profiler_bytes}};
}

// Counters have an object of their own, and what follows from them is there only where it applies.
void add_values(const std::vector<Metric>& metrics, const Function& function, OrderedJson& row) {
  for (const Metric& metric : metrics) {
    if (metric.source != Source::kCounters) row[metric.key] = number_of(metric.of(function), metric.unit);
  }
  row["counters"] = OrderedJson::object();
  for (const Metric& metric : metrics) {
    if (metric.source != Source::kCounters) continue;
    const Value value = metric.of(function);
    if (metric.is_counter() || value.known())
      (metric.is_counter() ? row["counters"] : row)[metric.key] = number_of(value, metric.unit);
  }
}

auto function_rows(const Profile& profile, const std::vector<Index>& functions) {
  return [&, metrics = function_metrics(profile)](size_t at) {
    const Index index = functions[at];
    const Function& function = profile.functions[index];
    OrderedJson row = place_of(function);
    row["module"] = or_null(function.module);
    row["kind"] = kind_name(function.kind);
    add_values(metrics, function, row);
    if (function.unhooked) row["calls-at-least"] = function.costs.calls;
    if (function.costs.estimated || function.total_range) row["estimated"] = true;
    if (function.costs.self_estimated() || function.self_range) row["self-estimated"] = true;
    for (const Metric& metric : metrics) {
      if (metric.range == nullptr || !(function.*metric.range)) continue;
      row[std::string(metric.name()) + "-range-ns"] = {(function.*metric.range)->low, (function.*metric.range)->high};
    }
    if (function.too_short) row["too-short"] = true;
    if (profile.ranks.size() < 2 || !function.timed()) return row;
    for (const Metric& metric : metrics) {
      if (metric.call_cost != nullptr && metric.available())
        row["ranks"][metric.key] = spread_of(analysis::rank_spread(profile, index, metric.call_cost));
    }
    return row;
  };
}

OrderedJson process_row(const Process& process) {
  const ProcessEnding& ending = process.ending;
  return {{"pid", or_null(process.pid)},
          {"program", or_null(process.program)},
          {"command", process.command},
          {"host", or_null(process.host)},
          {"rank", or_null(process.rank)},
          {"ending",
           {{"kind", or_null(ending_name(ending.kind))},
            {"status", or_null(ending.status)},
            {"signal", or_null(ending.signal)},
            {"thread", or_null(ending.thread_id)}}}};
}

OrderedJson thread_row(const Profile& profile, const Thread& thread) {
  OrderedJson row = {{"id", thread.id},
                     {"name", or_null(thread.name)},
                     {"pid", or_null(profile.processes[thread.process].pid)},
                     {"calls", thread.calls},
                     {"total-ns", thread.total_ns},
                     {"events", thread.events},
                     {"dropped-events", thread.dropped_events},
                     {"open", names_of(profile, thread.open)}};
  row.update(life_json(thread));
  return row;
}

OrderedJson counter_row(const Counter& counter) {
  return {{"name", counter.name},
          {"available", counter.available},
          {"multiplexed", counter.multiplexed},
          {"reason", or_null(counter.reason)}};
}

OrderedJson tick_row(const Tick& tick) {
  return {{"tag", tick.tag},
          {"count", tick.count},
          {"total-ns", tick.total_ns},
          {"min-ns", or_null(tick.shortest_ns())},
          {"max-ns", or_null(tick.longest_ns())}};
}

OrderedJson slow_call_row(const Profile& profile, const analysis::SlowCall& slow, bool waited) {
  const Thread& thread = profile.threads[slow.thread];
  const Call& call = thread.timeline.calls[slow.call];
  const std::string* label = analysis::label_of(thread.timeline, slow.call);
  return {{"duration-ns", slow.duration_ns},
          {"start-ns", call.start_ns - profile.start_ns},
          {"thread", thread.id},
          {"pid", or_null(profile.processes[thread.process].pid)},
          {"label", label == nullptr ? OrderedJson() : OrderedJson(*label)},
          {"unfinished", call.unfinished},
          {"cause-ns", std::llround(slow.cause_ns)},
          {"typical-cause-ns", slow.knows_typical ? OrderedJson(std::llround(slow.typical_cause_ns)) : OrderedJson()},
          {"cause-calls", std::llround(slow.cause_calls)},
          {"typical-cause-calls", slow.knows_typical ? OrderedJson(slow.typical_cause_calls) : OrderedJson()},
          {"maybe-preempted", slow.maybe_preempted},
          {"waited-ns", waited ? OrderedJson(slow.waited_ns) : OrderedJson()},
          {"typical-waited-ns", waited ? OrderedJson(slow.typical_waited_ns) : OrderedJson()}};
}

OrderedJson site_row(const Profile& profile, const std::vector<Metric>& metrics, const analysis::SiteGroup& group,
                     int64_t HeapCosts::*largest_by) {
  constexpr size_t kMostFrames = 256;
  const auto entry_of = [&](const analysis::StackEntry& entry) {
    return place_of(profile.functions[entry.function], entry.file, entry.line);
  };
  OrderedJson row = entry_of(group.place);
  row.update(heap_values(metrics, group.costs));
  row["runtime"] = group.runtime;
  row["sizes"] = group.sizes;
  std::vector<analysis::StackEntry> stack =
      analysis::stack_entries(profile, analysis::largest_site(profile, group, largest_by), kMostFrames + 1);
  row["stack-cut"] =
      stack.size() > kMostFrames || profile.functions[stack.back().function].name == "[outer frames not kept]";
  stack.resize(std::min(stack.size(), kMostFrames));
  row["stack"] = list_of(stack, [&](const analysis::StackEntry& entry) {
    OrderedJson frame = entry_of(entry);
    frame.erase("signature");
    frame["inlined"] = entry.inlined;
    return frame;
  });
  return row;
}

OrderedJson leaks_of(const Profile& profile, const HeapCosts& costs) {
  return {{"leaks", costs.leaks},
          {"leaked-bytes", costs.leaked_bytes},
          {"lost-bytes", knows_lost_blocks(profile) ? OrderedJson(costs.lost_bytes) : OrderedJson()}};
}

// A mean has a fraction, whatever its unit.
OrderedJson change_of(const analysis::Change& change) {
  return {{"before", number_of(change.before, Unit::kRatio)},
          {"after", number_of(change.after, Unit::kRatio)},
          {"noise", or_null(change.noise)},
          {"verdict", analysis::verdict_name(change.verdict)}};
}

OrderedJson changes_of(const analysis::Diff& diff, const std::vector<analysis::Change>& changes,
                       bool (MetricDefinition::*applies)() const) {
  OrderedJson object;
  for (size_t which = 0; which < changes.size(); ++which) {
    const MetricDefinition& metric = diff.metrics[which];
    if ((metric.*applies)()) object[metric.key] = change_of(changes[which]);
  }
  return object;
}

OrderedJson diff_row(const analysis::Diff& diff, const analysis::FunctionDiff& function) {
  OrderedJson row = place_of(function.function);
  row["in-before"] = function.in_before;
  row["in-after"] = function.in_after;
  row.update(changes_of(diff, function.changes, &MetricDefinition::describes_functions));
  if (function.estimated) row["estimated"] = true;
  if (function.ranks_before) row["ranks-before"] = spread_of(*function.ranks_before);
  if (function.ranks_after) row["ranks-after"] = spread_of(*function.ranks_after);
  return row;
}

OrderedJson figures_json(const Figures& figures) {
  OrderedJson object = OrderedJson::object();
  for (const auto& [key, amount] : figures)
    object[key] = amount && *amount == std::floor(*amount) ? OrderedJson(std::llround(*amount)) : or_null(amount);
  return object;
}

OrderedJson baseline_json(const Summary& summary) {
  return {{"figures", figures_json(summary.of_run)},
          {"all-functions", summary.lists_all_functions},
          {"options", summary.options},
          {"gaps", list_of(summary.gaps, [](const Summary::Gap& gap) {
             return OrderedJson{{"text", gap.sentence}, {"signal", or_null(gap.signal)}};
           })}};
}

OrderedJson check_row(const analysis::CheckResult& result) {
  const Unit unit = result.budget.metric.unit;
  return {{"function", or_null(result.subject)},
          {"metric", result.budget.metric_name()},
          {"value", number_of(Value::exact(result.value.amount), unit)},
          {"allowed", result.allowed},
          {"baseline", number_of(result.baseline, unit)},
          {"estimated", result.value.standing != Standing::kExact},
          {"breached", result.breached()},
          {"origin", result.budget.origin},
          {"grown", list_of(result.grown, [&](const analysis::Growth& growth) {
             return OrderedJson{{"function", growth.function},
                                {"before", number_of(Value::exact(growth.before), unit)},
                                {"after", number_of(Value::exact(growth.after), unit)}};
           })}};
}

}  // namespace

std::string summary_json(const Profile& profile, const std::vector<Index>& functions,
                         const std::vector<analysis::HotLine>* lines, const Summary* as_baseline) {
  OrderedJson body = {
      {"run-id", or_null(profile.run_id)},
      {"snapshot", profile.snapshot},
      {"raw", profile.raw},
      {"processes", analysis::process_count(profile)},
      {"threads", thread_count(profile)},
      {"ranks", profile.ranks.size()},
      {"wall-ns", profile.end_ns - profile.start_ns},
      {"overhead-ns", or_null(analysis::overhead_ns(profile))},
      {"cpu", cpu_json(profile)},
      {"notes", analysis::remarks(profile)},
      {"functions", OrderedJson::array()},
      {"heap", heap_totals(profile)},
      {"mapped", mapped_totals(profile)},
      {"resident", resident_json(profile)},
      {"counters", list_of(profile.counters, counter_row)},
      {"ticks", list_of(profile.ticks, tick_row)},
      {"process-list", list_of(profile.processes, process_row)},
      {"thread-list", list_of(profile.threads, [&](const Thread& thread) { return thread_row(profile, thread); })}};
  if (lines != nullptr) body["lines"] = lines_json(profile, *lines);
  if (as_baseline != nullptr) body["as-baseline"] = baseline_json(*as_baseline);
  const auto row = [&, plain_row = function_rows(profile, functions)](size_t at) {
    OrderedJson values = plain_row(at);
    if (as_baseline != nullptr && !as_baseline->figures[functions[at]].empty())
      values["as-baseline"] = figures_json(as_baseline->figures[functions[at]]);
    return values;
  };
  std::string text;
  write_document("hperf-summary", body, "functions", functions.size(), row,
                 [&](const std::string& part) { text += part; });
  return text;
}

std::string slow_json(const Profile& profile, const analysis::SlowCalls& slow) {
  const auto group_row = [&](const analysis::SlowGroup& group) -> OrderedJson {
    return {{"cause", analysis::cause_name(group.cause)},
            {"path", names_of(profile, group.path)},
            {"waited", group.waited ? OrderedJson{{"kind", wait_kind_name(group.waited->kind)},
                                                  {"object", or_null(group.waited->object)},
                                                  {"causes", causes_json(profile, group.wait_causes)}}
                                    : OrderedJson()},
            {"calls", list_of(group.calls, [&](const analysis::SlowCall& call) {
               return slow_call_row(profile, call, group.waited.has_value());
             })}};
  };
  return document("hperf-slow", {{"name", slow.function.name},
                                 {"calls", slow.function.costs.calls},
                                 {"on-timeline", slow.on_timeline},
                                 {"typical-ns", slow.typical_ns},
                                 {"threshold-ns", slow.threshold_ns},
                                 {"groups", list_of(slow.groups, group_row)}});
}

void write_heap_json(const Profile& profile, const std::vector<analysis::SiteGroup>& groups,
                     const analysis::ExcusedLeaks& excused, OutputFile& out) {
  const std::vector<Metric> metrics = heap_metrics(profile);
  std::vector<const analysis::SiteGroup*> sites;
  OrderedJson mappings = OrderedJson::array();
  for (const analysis::SiteGroup& group : groups) {
    if (group.costs.allocs != 0 || group.costs.mapped_bytes == 0) sites.push_back(&group);
    if (group.costs.mapped_bytes == 0 || !knows_mappings(profile)) continue;
    OrderedJson& mapping = mappings.emplace_back(site_row(profile, {}, group, &HeapCosts::mapped_bytes));
    mapping.erase("runtime");
    mapping.erase("sizes");
    mapping.update({{"mapped-bytes", group.costs.mapped_bytes},
                    {"peak-bytes", group.mapped.peak_bytes},
                    {"live-bytes", group.mapped.live_bytes}});
  }
  const auto row = [&](size_t at) { return site_row(profile, metrics, *sites[at], &HeapCosts::alloc_bytes); };
  write_document("hperf-heap",
                 {{"heap", heap_totals(profile)},
                  {"mapped", mapped_totals(profile)},
                  {"resident", resident_json(profile)},
                  {"runtime", leaks_of(profile, excused.runtime)},
                  {"suppressed", leaks_of(profile, excused.suppressed)},
                  {"likely-alloc-fns", names_of(profile, analysis::find_likely_wrapper(profile).functions)},
                  {"sites", OrderedJson::array()},
                  {"mappings", mappings}},
                 "sites", sites.size(), row, [&](const std::string& part) { out.write(part); });
}

void write_growth_json(const Profile& after, const std::vector<analysis::SiteGrowth>& grown, OutputFile& out) {
  const std::vector<Metric> metrics = heap_metrics(after);
  const auto row = [&](size_t at) {
    OrderedJson site = site_row(after, metrics, grown[at].group, &HeapCosts::leaked_bytes);
    site["grown-blocks"] = grown[at].blocks;
    site["grown-bytes"] = grown[at].bytes;
    return site;
  };
  write_document("hperf-heap-growth", {{"sites", OrderedJson::array()}}, "sites", grown.size(), row,
                 [&](const std::string& part) { out.write(part); });
}

std::string diff_json(const analysis::Diff& diff) {
  std::string text;
  write_document(
      "hperf-diff",
      {{"caveats", diff.caveats},
       {"before-runs", diff.before_runs},
       {"after-runs", diff.after_runs},
       {"overall", changes_of(diff, diff.overall, &MetricDefinition::describes_runs)},
       {"functions", OrderedJson::array()}},
      "functions", diff.functions.size(), [&](size_t at) { return diff_row(diff, diff.functions[at]); },
      [&](const std::string& part) { text += part; });
  return text;
}

std::string check_json(const std::vector<analysis::CheckResult>& results) {
  return document("hperf-check",
                  {{"passed", analysis::count_breaches(results) == 0}, {"budgets", list_of(results, check_row)}});
}

std::string ascii_json_string(const std::string& text) { return dump(text, -1); }

}  // namespace hperf::exports
