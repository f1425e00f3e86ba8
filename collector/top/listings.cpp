#include "collector/top/listings.h"

#include <fmt/format.h>

#include <algorithm>

#include "collector/analysis/call_graph.h"
#include "collector/input/merger.h"
#include "collector/model/cpu.h"
#include "collector/model/metric.h"
#include "collector/support/text.h"
#include "collector/support/units.h"
#include "collector/text/wording.h"

namespace hperf::top {
namespace {

enum class Scale : uint8_t { kAsItIs, kEachSecond, kShareOfInterval };

struct MetricFigure {
  std::string_view key;
  const char* title;
  Scale scale;
  int importance;
};

constexpr MetricFigure kCpu = {"cpu-self-ns", "cpu", Scale::kShareOfInterval, 9},
                       kCalls = {"calls", "calls/s", Scale::kEachSecond, 8},
                       kWaiting = {"blocked-ns", "waiting", Scale::kShareOfInterval, 7},
                       kAllocs = {"allocs", "allocs/s", Scale::kEachSecond, 5},
                       kBytes = {"alloc-bytes", "bytes/s", Scale::kEachSecond, 2},
                       kLive = {"leaked-bytes", "live", Scale::kAsItIs, 4};
constexpr MetricFigure kOfFunctions[] = {kCpu,
                                         {"cpu-total-ns", "+callees", Scale::kShareOfInterval, 3},
                                         kCalls,
                                         {"p50-ns", "p50", Scale::kAsItIs, 1},
                                         {"p99-ns", "p99", Scale::kAsItIs, 6},
                                         kWaiting,
                                         kAllocs,
                                         kBytes,
                                         kLive};
constexpr MetricFigure kOfPaths[] = {kCpu, kCalls, kWaiting, kAllocs, kBytes, kLive};

Amount seconds_of(const Profile& interval) {
  return Amount(std::max<int64_t>(1, interval.end_ns - interval.start_ns)) / 1e9;
}

Value scaled(Value value, Scale scale, const Profile& interval) {
  if (value.standing == Standing::kSampled) value.standing = Standing::kExact;  // a mark on each row says nothing
  if (scale == Scale::kAsItIs) return value;
  const Amount divisor = seconds_of(interval) * (scale == Scale::kEachSecond ? 1 : 1e9);
  return {value.amount / divisor, value.standing, value.low / divisor, value.high / divisor};
}

// The figures that the process records.
class Figures {
 public:
  Figures(const Profile& interval, std::span<const MetricFigure> wanted) : interval_(interval) {
    const bool has_calls = std::ranges::any_of(interval.processes, &Process::instrumented);
    for (const MetricFigure& figure : wanted) {
      const Metric metric(*find_definition(figure.key), interval);
      if (!metric.available() || (!has_calls && (metric.source == Source::kCalls || metric.is_timed()))) continue;
      metrics_.push_back(metric);
      figures_.push_back(figure);
    }
  }

  const std::vector<Metric>& metrics() const { return metrics_; }

  Listing start(const char* subject_title) const {
    Listing listing{subject_title};
    for (size_t at = 0; at < figures_.size(); ++at) {
      const MetricFigure& figure = figures_[at];
      listing.figures.push_back({figure.title,
                                 figure.scale == Scale::kShareOfInterval ? Unit::kShare : metrics_[at].unit,
                                 figure.importance});
    }
    return listing;
  }

  // Unless all its values are 0.
  template <typename ValueOf>
  void add(Listing& listing, std::string key, text::Subject subject, ValueOf value_of) const {
    std::vector<Value> values;
    values.reserve(figures_.size());
    for (size_t at = 0; at < figures_.size(); ++at)
      values.push_back(scaled(value_of(at), figures_[at].scale, interval_));
    if (std::ranges::any_of(values, [](const Value& value) { return value.amount != 0; }))
      listing.entries.push_back({std::move(key), std::move(subject), std::move(values)});
  }

 private:
  const Profile& interval_;
  std::vector<Metric> metrics_;
  std::vector<MetricFigure> figures_;
};

}  // namespace

Listing list_functions(const Profile& interval) {
  const Figures figures(interval, kOfFunctions);
  Listing listing = figures.start("function");
  for (const Function& function : interval.functions) {
    const Costs& costs = function.costs;
    if (function.cpu_total_ns + costs.calls + costs.total_ns + costs.blocked_ns + costs.allocs + costs.leaks == 0)
      continue;
    figures.add(listing, input::identity_of(function), text::subject_of(function),
                [&](size_t at) { return figures.metrics()[at].own_value(function); });
  }
  return listing;
}

Listing list_threads(const Profile& interval) {
  const Figures figures(interval, kOfPaths);
  Listing listing = figures.start("thread");
  for (const Thread& thread : interval.threads) {
    Function sum;
    for (const Node& node : thread.tree.nodes) sum.costs += node.costs;
    if (thread.times && !(thread.samples && thread.samples->unrecorded_ns != 0))
      sum.costs.cpu_self_ns = thread.times->running_ns();
    const std::string id = thread.merged_threads != 0 ? "ended threads" : std::to_string(thread.id);
    figures.add(listing, thread.merged_threads != 0 ? thread.name : id, {thread.name, id},
                [&](size_t at) { return figures.metrics()[at].of(sum); });
  }
  return listing;
}

Listing list_callers(const Profile& interval, const std::string& function_key) {
  const Figures figures(interval, kOfPaths);
  Listing listing = figures.start("caller");
  const auto callee = std::ranges::find(interval.functions, function_key, input::identity_of);
  for (const analysis::CallEdge& edge : analysis::call_edges(interval.tree, figures.metrics())) {
    if (edge.callee != callee - interval.functions.begin()) continue;
    const Function* caller = edge.caller != kNone ? &interval.functions[edge.caller] : nullptr;
    figures.add(listing, caller != nullptr ? input::identity_of(*caller) : "",
                caller != nullptr ? text::subject_of(*caller) : text::Subject{"(start of a thread)"}, [&](size_t at) {
                  if (figures.metrics()[at].source != Source::kCalls) return Value::exact(edge.inclusive[at]);
                  return callee->timed() && !callee->unhooked ? Value::exact(edge.calls) : Value();
                });
  }
  return listing;
}

std::string describe_totals(const Profile& interval) {
  const auto rate = [&](int64_t amount, Unit unit) { return format_amount(amount / seconds_of(interval), unit); };
  std::vector<std::string> parts;
  if (const std::optional<ThreadTimes> times = cpu_totals(interval).times)
    parts.push_back("CPU " + format_percent(double(times->running_ns() / seconds_of(interval) / 1e9)));
  if (std::ranges::any_of(interval.processes, &Process::instrumented)) {
    const bool is_bound = std::ranges::any_of(interval.functions, &Function::unhooked);
    parts.push_back((is_bound ? "≥" : "") + rate(overall_costs(interval).calls, Unit::kCount) + " calls/s");
  }
  if (interval.heap) {
    const HeapCosts& heap = interval.heap->totals;
    parts.push_back(
        fmt::format("{} allocs/s, {}/s", rate(heap.allocs, Unit::kCount), rate(heap.alloc_bytes, Unit::kBytes)));
    parts.push_back(text::bytes(heap.leaked_bytes) + " live");
  }
  return join(parts, "   ");
}

}  // namespace hperf::top
