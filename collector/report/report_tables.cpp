#include "collector/report/report_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>
#include <utility>

#include "collector/model/metric_table.h"
#include "collector/support/error.h"

namespace hperf::report {
namespace {

using Integers = std::vector<int64_t>;

// Columns of one length. The first that is asked for sets it.
class ColumnTable {
 public:
  explicit ColumnTable(std::string name) : name_(std::move(name)) {}

  void add(const std::string& key, const JsonValue& column) {
    if (!column.is_null()) columns_[key] = column.column();
  }
  void add_all(const JsonValue& table, std::initializer_list<const char*> keys) {
    for (const char* key : keys) add(key, table[key]);
  }
  bool has(const std::string& key) const { return columns_.contains(key); }

  Integers take(const std::string& key) {
    if (columns_.empty()) return {};
    if (!has(key)) throw InputError(fmt::format("\"{}\" has no column \"{}\"", name_, key));
    Integers column = std::move(columns_[key]);
    if (rows_.value_or(column.size()) != column.size()) {
      throw InputError(fmt::format("the columns of \"{}\" differ in length, at \"{}\"", name_, key));
    }
    rows_ = column.size();
    return column;
  }
  Integers take_or(const std::string& key, int64_t fill) {
    return has(key) ? take(key) : Integers(rows_.value_or(0), fill);
  }

  Integers take_amounts(const std::string& key) {
    Integers column = take(key);
    for (const int64_t value : column) {
      if (value < 0) throw InputError(fmt::format("\"{}\" of \"{}\" has a missing or negative value", key, name_));
    }
    return column;
  }

 private:
  std::string name_;
  std::map<std::string, Integers> columns_;
  std::optional<size_t> rows_;
};

// An index too large for its type stays too large, so that check_references refuses it.
Index to_index(int64_t value) {
  return static_cast<Index>(std::min<int64_t>(value, std::numeric_limits<Index>::max()));
}

void check_index(Index index, size_t size, bool may_be_none, std::string_view where) {
  if (index == kNone ? may_be_none : index >= 0 && static_cast<size_t>(index) < size) return;
  throw InputError(fmt::format("{} refers to row {}, which is not there or does not come first", where, index));
}

// Whether to take the metric's column. Taking one that every report must have fails if it is missing.
bool expects(const ColumnTable& table, const std::string& column, const MetricDefinition& metric,
             ThreadProfile& profile) {
  if (!metric.in_every_report && table.has(column)) profile.optional_metrics.push_back(metric.key);
  return metric.in_every_report || table.has(column);
}

void read_frames(const JsonValue& json, std::vector<Frame>& frames) {
  ColumnTable table("frames");
  table.add_all(json, {"parent", "function", "file", "line", "inlined"});
  const Integers parents = table.take("parent");
  const Integers functions = table.take("function");
  const Integers files = table.take_or("file", kNone);
  const Integers lines = table.take_or("line", 0);
  const Integers inlined = table.take_or("inlined", 0);
  for (size_t row = 0; row < parents.size(); ++row) {
    frames.push_back({to_index(parents[row]), to_index(functions[row]), to_index(files[row]),
                      std::max(to_index(lines[row]), 0), inlined[row] > 0});
  }
}

void read_sites(const JsonValue& json, ThreadProfile& profile, ThreadAllocations& heap) {
  ColumnTable table("sites");
  table.add_all(json, {"node", "frame", "runtime"});
  for (const MetricDefinition& metric : metric_table()) {
    if (metric.heap_cost != nullptr) table.add(std::string(metric.key), json[metric.key]);
  }
  const Integers nodes = table.take("node");
  const Integers frames = table.take("frame");
  const Integers runtime = table.take_or("runtime", 0);
  heap.sites.clear();
  for (size_t row = 0; row < nodes.size(); ++row) {
    heap.sites.push_back({{to_index(nodes[row]), to_index(frames[row]), nodes[row] != kNone}, runtime[row] > 0});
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

}  // namespace

std::map<std::string, CounterColumn> read_tree(JsonStream& stream, bool raw, ThreadProfile& profile) {
  const std::string prefix = raw ? "raw-" : "";
  const auto column_of = [&](const MetricDefinition& metric) {
    return (metric.is_timed() ? prefix : "") + std::string(metric.key);
  };
  std::set<std::string> wanted = {"parent", "function", "estimated", prefix + "min-ns", prefix + "max-ns"};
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
  stream.members("heap", [&](const std::string& key) {
    const JsonValue value = stream.value(key);
    if (key == "frees") heap.frees = value.amount();
    if (key == "unknown-frees") heap.unknown_frees = value.maybe_amount();
    if (key == "peak-bytes") whole.peak_bytes = value.amount();
    if (key == "peak-error-bytes") whole.peak_error_bytes = value.maybe_amount().value_or(0);
    if (key == "peak-time" && !value.is_null()) whole.peak_time_ns = value.time();
    if (key == "curve") read_curve(value, whole);
    if (key == "frames") read_frames(value, profile.unwound.frames);
    if (key == "sites") read_sites(value, profile, heap);
    if (key == "files") {
      for (const JsonValue& file : value.items()) profile.unwound.files.push_back(file.string());
    }
    return true;
  });
  if (!recorded) return;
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
  for (size_t row = 0; row < profile.unwound.frames.size(); ++row) {
    check_index(profile.unwound.frames[row].parent, row, true, "a \"parent\" in \"frames\"");
    check_index(profile.unwound.frames[row].function, functions, false, "a \"function\" in \"frames\"");
    check_index(profile.unwound.frames[row].file, profile.unwound.files.size(), true, "a \"file\" in \"frames\"");
  }
  if (!profile.heap) return;
  for (const Site& site : profile.heap->sites) {
    check_index(site.node, profile.rows.size(), true, "a \"node\" in \"sites\"");
    check_index(site.frame, profile.unwound.frames.size(), true, "a \"frame\" in \"sites\"");
  }
}

}  // namespace hperf::report
