#include "collector/report/report_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>
#include <utility>

#include "collector/model/metric_table.h"
#include "collector/report/column_table.h"
#include "collector/support/error.h"

namespace hperf::report {
namespace {

// Whether to take the metric's column. Taking one that every report must have fails if it is missing.
bool expects(const ColumnTable& table, const std::string& column, const MetricDefinition& metric,
             ThreadProfile& profile) {
  if (!metric.in_every_report && table.has(column)) profile.optional_metrics.push_back(metric.key);
  return metric.in_every_report || table.has(column);
}

void read_sites(const JsonValue& json, ThreadProfile& profile, ThreadAllocations& heap) {
  ColumnTable table("sites");
  table.add_all(json, {"node", "frame", "runtime", "off-path", "mapped-peak-bytes", "mapped-live-bytes"});
  for (const MetricDefinition& metric : metric_table()) {
    if (metric.heap_cost != nullptr) table.add(std::string(metric.key), json[metric.key]);
  }
  const Integers nodes = table.take("node");
  const Integers frames = table.take("frame");
  const Integers runtime = table.take_or("runtime", 0);
  const Integers off_path = table.take_or("off-path", kNone);
  heap.sites.clear();
  for (size_t row = 0; row < nodes.size(); ++row) {
    heap.sites.push_back({{to_index(nodes[row]), to_index(frames[row]), nodes[row] != kNone}, runtime[row] > 0});
    heap.sites.back().off_path = to_index(off_path[row]);
  }
  if (table.has("mapped-peak-bytes")) {
    const Integers peak = table.take_amounts("mapped-peak-bytes"), live = table.take_amounts("mapped-live-bytes");
    for (size_t row = 0; row < nodes.size(); ++row) heap.sites[row].mapped = {peak[row], live[row]};
  }
  for (const MetricDefinition& metric : metric_table()) {
    const std::string column(metric.key);
    if (metric.heap_cost == nullptr || !expects(table, column, metric, profile)) continue;
    const Integers values = table.take_amounts(column);
    for (size_t row = 0; row < values.size(); ++row) heap.sites[row].costs.*metric.heap_cost = values[row];
  }
  const std::vector<JsonValue> sizes = json["sizes"].items();
  for (size_t row = 0; row < std::min(sizes.size(), nodes.size()); ++row) {
    for (const JsonValue& entry : sizes[row].items()) {
      const std::vector<JsonValue> pair = entry.items();
      if (pair.size() < 2) entry.fail("a size and a count");
      heap.sites[row].sizes[pair[0].amount()] = pair[1].amount();
    }
  }
}

void read_curve(const JsonValue& json, ProcessHeap& heap) {
  ColumnTable table("curve");
  table.add_all(json, {"offset-ns", "live-bytes", "max-bytes", "resident-bytes"});
  const Integers offsets = table.take("offset-ns");
  const Integers live = table.take("live-bytes");
  const Integers most = table.take("max-bytes");
  const Integers resident = table.take_or("resident-bytes", -1);
  for (size_t row = 0; row < offsets.size(); ++row) {
    heap.curve.push_back(
        {offsets[row], live[row], most[row], resident[row] < 0 ? std::nullopt : std::optional(resident[row])});
  }
}

// The times stay an offset and a duration, until the process's start is known.
void read_steps(ColumnTable& table, std::vector<Site>& sites) {
  const Integers owners = table.take("site"), freed = table.take_amounts("freed-bytes");
  const Integers offsets = table.take_amounts("offset-ns"), durations = table.take_amounts("duration-ns");
  const Integers allocs = table.take_amounts("allocs"), bytes = table.take_amounts("alloc-bytes");
  const Integers excess = table.take_amounts("excess-bytes");
  for (size_t row = 0; row < owners.size(); ++row) {
    check_index(to_index(owners[row]), sites.size(), false, "a \"site\" in \"steps\"");
    sites[owners[row]].steps.push_back(
        {offsets[row], durations[row], allocs[row], bytes[row], bytes[row] - freed[row], excess[row]});
  }
}

}  // namespace

std::map<std::string, CounterColumn> read_tree(JsonStream& stream, bool raw, ThreadProfile& profile) {
  const std::string prefix = raw ? "raw-" : "";
  const auto column_of = [&](const MetricDefinition& metric) {
    return (metric.is_timed() ? prefix : "") + std::string(metric.key);
  };
  std::set<std::string> wanted = {"parent",          "function",        "estimated",
                                  prefix + "min-ns", prefix + "max-ns", prefix + "function-total-ns",
                                  "hooks-ns"};
  for (const MetricDefinition& metric : metric_table()) {
    if (metric.call_cost != nullptr) wanted.insert(column_of(metric));
  }
  ColumnTable table("tree");
  std::vector<std::string> counters;
  stream.members("tree", [&](const std::string& key) {
    if (key == prefix + "counters") {
      return stream.members(key, [&](const std::string& name) {
        table.add("counter " + name, stream.value(name));
        if (table.has("counter " + name)) counters.push_back(name);
        return true;
      });
    }
    if (wanted.contains(key)) {
      table.add(key, stream.value(key));
    } else {
      stream.scanner().skip_value();
    }
    return true;
  });

  const Integers parents = table.take("parent");
  const Integers functions = table.take("function");
  profile.rows.reserve(parents.size());
  for (size_t row = 0; row < parents.size(); ++row)
    profile.rows.push_back({to_index(parents[row]), to_index(functions[row])});
  for (const MetricDefinition& metric : metric_table()) {
    if (metric.call_cost == nullptr || !expects(table, column_of(metric), metric, profile)) continue;
    const Integers values = table.take_amounts(column_of(metric));
    for (size_t row = 0; row < values.size(); ++row)
      profile.rows[row].costs.choose(raw).*metric.call_cost = values[row];
  }
  if (table.has(prefix + "function-total-ns")) {
    const Integers totals = table.take_amounts(prefix + "function-total-ns");
    for (size_t row = 0; row < totals.size(); ++row)
      profile.rows[row].folded_ns.choose(raw) = totals[row] - profile.rows[row].costs.choose(raw).total_ns;
  }
  if (table.has("hooks-ns")) {
    const Integers hooks = table.take_amounts("hooks-ns");
    for (size_t row = 0; row < hooks.size(); ++row) profile.rows[row].hooks_ns = hooks[row];
  }
  for (const int64_t estimated : table.take_or("estimated", 0)) profile.estimated.push_back(estimated > 0);
  const Integers shortest = table.take_or(prefix + "min-ns", kNotMeasured);
  const Integers longest = table.take_or(prefix + "max-ns", kNotMeasured);
  profile.extremes.resize(parents.size());
  for (size_t row = 0; row < parents.size(); ++row) profile.extremes[row].choose(raw) = {shortest[row], longest[row]};
  std::map<std::string, CounterColumn> columns;
  for (const std::string& name : counters) columns[name].choose(raw) = table.take_amounts("counter " + name);
  return columns;
}

void read_heap(JsonStream& stream, ThreadProfile& profile) {
  const bool recorded = stream.scanner().peek() == '{';
  ThreadAllocations heap;
  ProcessHeap whole;
  ColumnTable steps("steps");
  stream.members("heap", [&](const std::string& key) {
    const JsonValue value = stream.value(key);
    if (key == "frees") heap.frees = value.amount();
    if (key == "unknown-frees") heap.unknown_frees = value.maybe_amount();
    if (key == "peak-bytes") whole.peak_bytes = value.amount();
    if (key == "peak-error-bytes") whole.peak_error_bytes = value.maybe_amount().value_or(0);
    if (key == "peak-time" && !value.is_null()) whole.peak_time_ns = value.time();
    if (key == "mapped-peak-bytes") whole.mapped_peak_bytes = value.maybe_amount();
    if (key == "not-searched") whole.not_searched = value.text();
    if (key == "resident" && !value.is_null()) {
      whole.resident = {value["peak-bytes"].amount(), value["heap-bytes"].amount(),
                        value["mapped-bytes"].maybe_amount(), value["profiler-bytes"].amount()};
    }
    if (key == "curve") read_curve(value, whole);
    if (key == "sites") read_sites(value, profile, heap);
    if (key == "steps")
      steps.add_all(value,
                    {"site", "offset-ns", "duration-ns", "allocs", "alloc-bytes", "freed-bytes", "excess-bytes"});
    read_frame_table(key, value, profile.unwound);
    return true;
  });
  if (!recorded) return;
  if (steps.has("site")) read_steps(steps, heap.sites);
  profile.heap = std::move(heap);
  profile.process.heap = std::move(whole);
}

void check_references(const ThreadProfile& profile) {
  const size_t functions = profile.functions.size();
  for (size_t row = 0; row < profile.rows.size(); ++row) {
    check_index(profile.rows[row].parent, row, true, "a \"parent\" in \"tree\"");
    check_index(profile.rows[row].function, functions, false, "a \"function\" in \"tree\"");
  }
  for (const Index function : profile.thread.open) check_index(function, functions, false, "\"open\"");
  check_frame_table(profile.unwound, functions);
  if (!profile.heap) return;
  for (const Site& site : profile.heap->sites) {
    check_index(site.node, profile.rows.size(), true, "a \"node\" in \"sites\"");
    check_index(site.frame, profile.unwound.frames.size(), true, "a \"frame\" in \"sites\"");
    check_index(site.off_path, profile.unwound.frames.size(), true, "an \"off-path\" in \"sites\"");
  }
}

}  // namespace hperf::report
