#include "collector/export/json_output.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "collector/analysis/metrics.h"
#include "collector/analysis/overhead.h"
#include "collector/analysis/overview.h"
#include "collector/analysis/ranks.h"

namespace hperf {
namespace {

using Json = nlohmann::ordered_json;

// ASCII, so that no name can reach a terminal as a control character.
std::string dump(const Json& value, int indent) {
  return value.dump(indent, ' ', true, Json::error_handler_t::replace);
}

std::string document(const char* filetype, const Json& body) {
  Json whole = {{"filetype", filetype}, {"version", 1}};
  whole.update(body);
  return dump(whole, 1) + "\n";
}

// The same, with the `count` rows of the list under `key` made and written one at a time. As one tree they would
// take several times the memory of their text.
template <typename MakeRow, typename Write>
void write_document(const char* filetype, const Json& body, const char* key, size_t count, const MakeRow& row,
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

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <typename Items, typename Convert>
Json list_of(const Items& items, Convert convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

Json place_of(const Function& function, const std::string& file, int32_t line) {
  return {{"name", function.name},
          {"signature", function.signature},
          {"file", or_null(file)},
          {"line", line == 0 ? Json() : Json(line)}};
}

Json place_of(const Function& function) { return place_of(function, function.file, function.line); }

Json names_of(const Profile& profile, const std::vector<Index>& functions) {
  return list_of(functions, [&](Index function) { return profile.functions[function].name; });
}

Json spread_of(const RankSpread& spread) {
  return {{"min", spread.min},           {"mean", spread.mean},         {"max", spread.max},
          {"min-rank", spread.min_rank}, {"max-rank", spread.max_rank}, {"outlier", or_null(spread.outlier)}};
}

Json heap_costs(const HeapCosts& costs) {
  return {{"allocs", costs.allocs}, {"alloc-bytes", costs.alloc_bytes},   {"peak-bytes", costs.peak_bytes},
          {"leaks", costs.leaks},   {"leaked-bytes", costs.leaked_bytes}, {"temporaries", costs.temporaries}};
}

Json heap_totals(const std::optional<Heap>& recorded) {
  const Heap none;
  const Heap& heap = recorded ? *recorded : none;
  Json totals = heap_costs(heap.totals);
  totals["frees"] = heap.frees;
  totals["unknown-frees"] = heap.unknown_frees;
  if (!recorded) std::fill(totals.begin(), totals.end(), Json());
  return totals;
}

auto function_rows(const Profile& profile, const std::vector<Index>& functions) {
  return [&, figures = figures_of(profile), counters = counter_figures(profile)](size_t at) {
    const Index index = functions[at];
    const Function& function = profile.functions[index];
    Json row = place_of(function);
    row["module"] = or_null(function.module);
    row["kind"] = kind_name(function.kind);
    for (const Figure& figure : figures) row[figure.key] = or_null(figure.of(function));
    row["counters"] = Json::object();
    for (const Figure& counter : counters) row["counters"][counter.key] = or_null(counter.of(function));
    const Derived derived = derive(profile, function);
    if (derived.waiting_ns) row["waiting-ns"] = *derived.waiting_ns;
    if (derived.ipc) row["ipc"] = *derived.ipc;
    if (derived.branch_miss_rate) row["branch-miss-rate"] = *derived.branch_miss_rate;
    if (derived.cache_miss_rate) row["cache-miss-rate"] = *derived.cache_miss_rate;
    if (function.costs.estimated) row["estimated"] = true;
    if (function.costs.self_estimated()) row["self-estimated"] = true;
    if (function.too_short) row["too-short"] = true;
    if (profile.ranks.size() > 1 && function.timed()) {
      row["ranks"] = {{"calls", spread_of(rank_spread(profile, index, &RankCosts::calls))},
                      {"total-ns", spread_of(rank_spread(profile, index, &RankCosts::total_ns))},
                      {"self-ns", spread_of(rank_spread(profile, index, &RankCosts::self_ns))}};
    }
    return row;
  };
}

Json process_row(const Process& process) {
  const Ending& ending = process.ending;
  return {{"pid", or_null(process.pid)},
          {"program", or_null(process.program)},
          {"command", process.command},
          {"host", or_null(process.host)},
          {"rank", or_null(process.rank)},
          {"ending",
           {{"kind", or_null(ending.kind)},
            {"status", or_null(ending.status)},
            {"signal", or_null(ending.signal)},
            {"thread", or_null(ending.thread_id)}}}};
}

Json thread_row(const Profile& profile, const Thread& thread) {
  return {{"id", thread.id},
          {"name", or_null(thread.name)},
          {"pid", or_null(profile.processes[thread.process].pid)},
          {"calls", thread.calls},
          {"total-ns", thread.total_ns},
          {"events", thread.events},
          {"dropped-events", thread.dropped_events},
          {"open", names_of(profile, thread.open)}};
}

Json counter_row(const Counter& counter) {
  return {{"name", counter.name},
          {"available", counter.available},
          {"multiplexed", counter.multiplexed},
          {"reason", or_null(counter.reason)}};
}

Json tick_row(const Tick& tick) {
  return {{"tag", tick.tag},
          {"count", tick.count},
          {"total-ns", tick.total_ns},
          {"min-ns", tick.min_ns},
          {"max-ns", tick.max_ns}};
}

Json slow_call_row(const Profile& profile, const SlowCall& slow) {
  const Thread& thread = profile.threads[slow.thread];
  const Call& call = thread.timeline.calls[slow.call];
  const std::string* label = label_of(thread.timeline, slow.call);
  return {{"duration-ns", slow.duration_ns},
          {"start-ns", call.start_ns - profile.start_ns},
          {"thread", thread.id},
          {"pid", or_null(profile.processes[thread.process].pid)},
          {"label", label == nullptr ? Json() : Json(*label)},
          {"unfinished", call.unfinished},
          {"cause-ns", std::llround(slow.cause_ns)},
          {"typical-cause-ns", std::llround(slow.typical_cause_ns)},
          {"cause-calls", std::llround(slow.cause_calls)},
          {"typical-cause-calls", slow.typical_cause_calls}};
}

Json site_row(const Profile& profile, const SiteGroup& group, int64_t HeapCosts::*largest_by) {
  const auto entry_of = [&](const StackEntry& entry) {
    return place_of(profile.functions[entry.function], entry.file, entry.line);
  };
  Json row = entry_of(group.place);
  row.update(heap_costs(group.costs));
  row["runtime"] = group.runtime;
  row["sizes"] = group.sizes;
  row["stack"] = list_of(site_stack(profile, largest_site(profile, group, largest_by)), [&](const StackEntry& entry) {
    Json frame = entry_of(entry);
    frame.erase("signature");
    frame["inlined"] = entry.inlined;
    return frame;
  });
  return row;
}

Json leaks_of(const HeapCosts& costs) { return {{"leaks", costs.leaks}, {"leaked-bytes", costs.leaked_bytes}}; }

Json change_of(const Change& change) {
  return {{"before", or_null(change.before)},
          {"after", or_null(change.after)},
          {"noise", or_null(change.noise)},
          {"verdict", verdict_name(change.verdict)}};
}

Json changes_of(const Changes& changes) {
  return {{"calls", change_of(changes.calls)},
          {"allocs", change_of(changes.allocs)},
          {"alloc-bytes", change_of(changes.alloc_bytes)},
          {"leaked-bytes", change_of(changes.leaked_bytes)},
          {"peak-bytes", change_of(changes.peak_bytes)},
          {"total-ns", change_of(changes.total_ns)},
          {"self-ns", change_of(changes.self_ns)}};
}

Json diff_row(const FunctionDiff& function) {
  Json row = place_of(function.function);
  row["in-before"] = function.in_before;
  row["in-after"] = function.in_after;
  row.update(changes_of(function.changes));
  if (function.estimated_before || function.estimated_after) row["estimated"] = true;
  if (function.ranks_before) row["ranks-before"] = spread_of(*function.ranks_before);
  if (function.ranks_after) row["ranks-after"] = spread_of(*function.ranks_after);
  return row;
}

Json check_row(const CheckResult& result) {
  return {
      {"function", or_null(result.subject)}, {"metric", result.budget.metric},       {"value", result.value},
      {"allowed", result.allowed},           {"baseline", or_null(result.baseline)}, {"estimated", result.estimated},
      {"breached", result.breached()},       {"origin", result.budget.origin}};
}

}  // namespace

std::string summary_json(const Profile& profile, const std::vector<Index>& functions) {
  std::string text;
  write_document(
      "hperf-summary",
      {{"run-id", or_null(profile.run_id)},
       {"snapshot", profile.snapshot},
       {"raw", profile.raw},
       {"processes", process_count(profile)},
       {"threads", thread_count(profile)},
       {"ranks", profile.ranks.size()},
       {"wall-ns", profile.end_ns - profile.start_ns},
       {"overhead-ns", or_null(overhead_ns(profile))},
       {"notes", remarks(profile)},
       {"functions", Json::array()},
       {"heap", heap_totals(profile.heap)},
       {"counters", list_of(profile.counters, counter_row)},
       {"ticks", list_of(profile.ticks, tick_row)},
       {"process-list", list_of(profile.processes, process_row)},
       {"thread-list", list_of(profile.threads, [&](const Thread& thread) { return thread_row(profile, thread); })}},
      "functions", functions.size(), function_rows(profile, functions), [&](const std::string& part) { text += part; });
  return text;
}

std::string slow_json(const Profile& profile, const SlowCalls& slow) {
  const auto group_row = [&](const SlowGroup& group) -> Json {
    return {{"cause", cause_name(group.cause)},
            {"path", names_of(profile, group.path)},
            {"calls", list_of(group.calls, [&](const SlowCall& call) { return slow_call_row(profile, call); })}};
  };
  return document("hperf-slow", {{"name", slow.function.name},
                                 {"calls", slow.function.costs.calls},
                                 {"on-timeline", slow.on_timeline},
                                 {"typical-ns", slow.typical_ns},
                                 {"threshold-ns", slow.threshold_ns},
                                 {"groups", list_of(slow.groups, group_row)}});
}

void write_heap_json(const Profile& profile, const std::vector<SiteGroup>& groups, const ExcusedLeaks& excused,
                     OutputFile& out) {
  const auto row = [&](size_t at) { return site_row(profile, groups[at], &HeapCosts::alloc_bytes); };
  write_document("hperf-heap",
                 {{"heap", heap_totals(profile.heap)},
                  {"runtime", leaks_of(excused.runtime)},
                  {"suppressed", leaks_of(excused.suppressed)},
                  {"sites", Json::array()}},
                 "sites", groups.size(), row, [&](const std::string& part) { out.write(part); });
}

void write_growth_json(const Profile& after, const std::vector<SiteGrowth>& grown, OutputFile& out) {
  const auto row = [&](size_t at) {
    Json site = site_row(after, grown[at].group, &HeapCosts::leaked_bytes);
    site["grown-blocks"] = grown[at].blocks;
    site["grown-bytes"] = grown[at].bytes;
    return site;
  };
  write_document("hperf-heap-growth", {{"sites", Json::array()}}, "sites", grown.size(), row,
                 [&](const std::string& part) { out.write(part); });
}

std::string diff_json(const Diff& diff) {
  Json overall = changes_of(diff.overall);
  overall["wall-ns"] = change_of(diff.wall_ns);
  std::string text;
  write_document(
      "hperf-diff",
      {{"before-runs", diff.before_runs},
       {"after-runs", diff.after_runs},
       {"overall", overall},
       {"functions", Json::array()}},
      "functions", diff.functions.size(), [&](size_t at) { return diff_row(diff.functions[at]); },
      [&](const std::string& part) { text += part; });
  return text;
}

std::string check_json(const std::vector<CheckResult>& results) {
  return document("hperf-check", {{"passed", count_breaches(results) == 0}, {"budgets", list_of(results, check_row)}});
}

std::string json_string(const std::string& text) { return dump(text, -1); }

}  // namespace hperf
