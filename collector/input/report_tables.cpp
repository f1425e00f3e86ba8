#include "collector/input/report_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>
#include <utility>

#include "collector/support/error.h"

namespace hperf {
namespace {

using Column = std::vector<int64_t>;

// Columns of one length. The first that is asked for sets it.
class Table {
 public:
  Table(std::string name, Report& report) : name_(std::move(name)), report_(report) {}

  void add(const std::string& key, const Json& column) {
    if (!column.is_null()) columns_[key] = column.column();
  }
  void add_all(const Json& table, std::initializer_list<const char*> keys) {
    for (const char* key : keys) add(key, table[key]);
  }
  bool has(const std::string& key) const { return columns_.contains(key); }

  Column take(const std::string& key) {
    if (columns_.empty()) return {};
    if (!has(key)) throw InputError(fmt::format("\"{}\" has no column \"{}\"", name_, key));
    Column column = std::move(columns_[key]);
    if (rows_.value_or(column.size()) != column.size()) {
      throw InputError(fmt::format("the columns of \"{}\" differ in length, at \"{}\"", name_, key));
    }
    rows_ = column.size();
    return column;
  }
  Column take_or(const std::string& key, int64_t fill) {
    return has(key) ? take(key) : Column(rows_.value_or(0), fill);
  }

  Column take_amounts(const std::string& key) {
    Column column = take(key);
    for (const int64_t value : column) {
      if (value < 0) throw InputError(fmt::format("\"{}\" of \"{}\" has a missing or negative value", key, name_));
      report_.magnitude += static_cast<double>(value);
    }
    return column;
  }

 private:
  std::string name_;
  Report& report_;
  std::map<std::string, Column> columns_;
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

void read_frames(const Json& json, Report& report, Heap& heap) {
  Table table("frames", report);
  table.add_all(json, {"parent", "function", "file", "line", "inlined"});
  const Column parents = table.take("parent");
  const Column functions = table.take("function");
  const Column files = table.take_or("file", kNone);
  const Column lines = table.take_or("line", 0);
  const Column inlined = table.take_or("inlined", 0);
  for (size_t row = 0; row < parents.size(); ++row) {
    heap.frames.push_back({to_index(parents[row]), to_index(functions[row]), to_index(files[row]),
                           std::max(to_index(lines[row]), 0), inlined[row] > 0});
  }
}

void read_sites(const Json& json, Report& report, Heap& heap) {
  Table table("sites", report);
  table.add_all(json, {"node", "frame", "runtime", "allocs", "alloc-bytes", "leaks", "leaked-bytes", "peak-bytes",
                       "temporaries"});
  const Column nodes = table.take("node");
  const Column frames = table.take("frame");
  const Column runtime = table.take_or("runtime", 0);
  heap.sites.clear();
  for (size_t row = 0; row < nodes.size(); ++row) {
    heap.sites.push_back({to_index(nodes[row]), to_index(frames[row]), nodes[row] != kNone, runtime[row] > 0});
  }
  for (const auto& [key, field] : {std::pair{"allocs", &HeapCosts::allocs},
                                   {"alloc-bytes", &HeapCosts::alloc_bytes},
                                   {"leaks", &HeapCosts::leaks},
                                   {"leaked-bytes", &HeapCosts::leaked_bytes},
                                   {"peak-bytes", &HeapCosts::peak_bytes},
                                   {"temporaries", &HeapCosts::temporaries}}) {
    const Column values = table.take_amounts(key);
    for (size_t row = 0; row < values.size(); ++row) heap.sites[row].costs.*field = values[row];
  }
  const std::vector<Json> sizes = json["sizes"].items();
  for (size_t row = 0; row < std::min(sizes.size(), nodes.size()); ++row) {
    for (const Json& entry : sizes[row].items()) {
      const std::vector<Json> pair = entry.items();
      if (pair.size() < 2) entry.fail("a size and a count");
      heap.sites[row].sizes[pair[0].amount()] = pair[1].amount();
      report.magnitude += pair[1].number();
    }
  }
}

void read_curve(const Json& json, Report& report, ProcessHeap& heap) {
  Table table("curve", report);
  table.add_all(json, {"offset-ns", "live-bytes", "max-bytes", "resident-bytes"});
  const Column offsets = table.take("offset-ns");
  const Column live = table.take("live-bytes");
  const Column most = table.take("max-bytes");
  const Column resident = table.take_or("resident-bytes", -1);
  for (size_t row = 0; row < offsets.size(); ++row) {
    heap.curve.push_back(
        {offsets[row], live[row], most[row], resident[row] < 0 ? std::nullopt : std::optional(resident[row])});
  }
}

}  // namespace

Extremes read_tree(JsonStream& stream, bool raw, Report& report) {
  const std::string prefix = raw ? "raw-" : "";
  const std::set<std::string> wanted = {"parent",          "function",          "calls",
                                        "estimated",       prefix + "total-ns", prefix + "self-ns",
                                        prefix + "min-ns", prefix + "max-ns"};
  Table table("tree", report);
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

  const Column parents = table.take("parent");
  const Column functions = table.take("function");
  const Column calls = table.take_amounts("calls");
  const Column totals = table.take_amounts(prefix + "total-ns");
  const Column selves = table.take_amounts(prefix + "self-ns");
  const Column estimated = table.take_or("estimated", 0);
  report.tree.nodes.resize(parents.size());
  for (size_t row = 0; row < parents.size(); ++row) {
    report.tree.nodes[row] = {to_index(parents[row]),
                              to_index(functions[row]),
                              {calls[row], totals[row], selves[row], {}, estimated[row] > 0}};
  }
  report.counter_columns.clear();
  for (const std::string& name : counters) report.counter_columns[name] = table.take_amounts("counter " + name);
  return {table.take_or(prefix + "min-ns", -1), table.take_or(prefix + "max-ns", -1)};
}

void read_heap(JsonStream& stream, Report& report) {
  const bool recorded = stream.scanner().peek() == '{';
  Heap heap;
  ProcessHeap whole;
  stream.members("heap", [&](const std::string& key) {
    const Json value = stream.value(key);
    if (key == "frees") heap.frees = value.amount();
    if (key == "unknown-frees") heap.unknown_frees = value.maybe_amount().value_or(0);
    if (key == "peak-bytes") whole.peak_bytes = value.amount();
    if (key == "peak-error-bytes") whole.peak_error_bytes = value.maybe_amount().value_or(0);
    if (key == "peak-time" && !value.is_null()) whole.peak_time_ns = value.time();
    if (key == "curve") read_curve(value, report, whole);
    if (key == "frames") read_frames(value, report, heap);
    if (key == "sites") read_sites(value, report, heap);
    if (key == "files") {
      for (const Json& file : value.items()) heap.files.push_back(file.string());
    }
    return true;
  });
  if (!recorded) return;
  report.magnitude += static_cast<double>(heap.frees) + static_cast<double>(heap.unknown_frees);
  report.heap = std::move(heap);
  report.process.heap = std::move(whole);
}

void check_references(const Report& report) {
  const size_t functions = report.functions.size();
  for (size_t row = 0; row < report.tree.nodes.size(); ++row) {
    check_index(report.tree.nodes[row].parent, row, true, "a \"parent\" in \"tree\"");
    check_index(report.tree.nodes[row].function, functions, false, "a \"function\" in \"tree\"");
  }
  for (const Index function : report.thread.open) check_index(function, functions, false, "\"open\"");
  if (!report.heap) return;
  const Heap& heap = *report.heap;
  for (size_t row = 0; row < heap.frames.size(); ++row) {
    check_index(heap.frames[row].parent, row, true, "a \"parent\" in \"frames\"");
    check_index(heap.frames[row].function, functions, false, "a \"function\" in \"frames\"");
    check_index(heap.frames[row].file, heap.files.size(), true, "a \"file\" in \"frames\"");
  }
  for (const Site& site : heap.sites) {
    check_index(site.node, report.tree.nodes.size(), true, "a \"node\" in \"sites\"");
    check_index(site.frame, heap.frames.size(), true, "a \"frame\" in \"sites\"");
  }
}

}  // namespace hperf
