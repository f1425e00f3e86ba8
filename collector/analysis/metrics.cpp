#include "collector/analysis/metrics.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "collector/support/error.h"
#include "collector/support/units.h"

namespace hperf {
namespace {

struct HeapField {
  const char* key;
  Unit unit;
  int64_t HeapCosts::*field;
};

constexpr HeapField kHeapFields[] = {
    {"allocs", Unit::kCount, &HeapCosts::allocs},         {"alloc-bytes", Unit::kBytes, &HeapCosts::alloc_bytes},
    {"leaks", Unit::kCount, &HeapCosts::leaks},           {"leaked-bytes", Unit::kBytes, &HeapCosts::leaked_bytes},
    {"peak-bytes", Unit::kBytes, &HeapCosts::peak_bytes}, {"temporaries", Unit::kCount, &HeapCosts::temporaries},
};

Unit unit_of(const Counter& counter) { return counter.name == "cpu-time" ? Unit::kNanoseconds : Unit::kCount; }

std::optional<int64_t> if_timed(const Function& function, int64_t value) {
  return function.timed() ? std::optional(value) : std::nullopt;
}

std::optional<double> ratio(const Profile& profile, const Function& function, const char* part, const char* whole) {
  const Index above = find_counter(profile, part);
  const Index below = find_counter(profile, whole);
  if (above == kNone || below == kNone || function.counters[below] == 0) return std::nullopt;
  return static_cast<double>(function.counters[above]) / static_cast<double>(function.counters[below]);
}

}  // namespace

std::string format_value(double value, Unit unit) {
  if (unit == Unit::kNanoseconds) return format_duration(value);
  return unit == Unit::kBytes ? format_bytes(value) : format_count(std::llround(value));
}

bool is_heap_figure(const std::string& key) {
  return std::ranges::any_of(kHeapFields, [&](const HeapField& heap) { return key == heap.key; });
}

std::vector<Metric> metrics_of(const Profile& profile) {
  std::vector<Metric> metrics = {
      {"self-ns", Unit::kNanoseconds, [](const CallTree& tree, Index node) { return tree.nodes[node].costs.self_ns; }},
      {"calls", Unit::kCount, [](const CallTree& tree, Index node) { return tree.nodes[node].costs.calls; }},
  };
  for (const HeapField& heap : kHeapFields) {
    if (profile.heap)
      metrics.push_back({heap.key, heap.unit,
                         [heap](const CallTree& tree, Index node) { return tree.nodes[node].costs.heap.*heap.field; }});
  }
  for (size_t which = 0; which < profile.counters.size(); ++which) {
    const Counter& counter = profile.counters[which];
    if (counter.available)
      metrics.push_back({counter.name, unit_of(counter),
                         [which](const CallTree& tree, Index node) { return tree.counter(which, node); }});
  }
  return metrics;
}

std::vector<Metric> measured_metrics(const Profile& profile) {
  std::vector<Metric> metrics = metrics_of(profile);
  if (is_heap_only(profile)) std::erase_if(metrics, [](const Metric& metric) { return !is_heap_figure(metric.name); });
  return metrics;
}

Metric require_metric(const Profile& profile, const std::string& name) {
  if (name.empty()) return measured_metrics(profile)[0];
  std::vector<std::string> names;
  for (const Metric& metric : metrics_of(profile)) {
    if (metric.name == name || metric.name == name + "-ns") return metric;
    names.push_back(metric.name);
  }
  if (is_heap_figure(name)) throw InputError("this run has no " + name + ", because it did not record the heap");
  throw InputError(fmt::format("this run has no metric \"{}\"; it has {}", name, fmt::join(names, ", ")));
}

std::vector<int64_t> inclusive_values(const CallTree& tree, const Metric& metric) {
  std::vector<int64_t> values(tree.nodes.size());
  for (Index node = static_cast<Index>(values.size()) - 1; node >= 0; --node) {
    values[node] += metric.of(tree, node);
    // Past the limit on paths, a total holds callees that have no node below it.
    if (metric.name == "self-ns") values[node] = tree.nodes[node].costs.total_ns;
    if (tree.nodes[node].parent != kNone) values[tree.nodes[node].parent] += values[node];
  }
  return values;
}

std::vector<Figure> figures_of(const Profile& profile) {
  constexpr Unit kTime = Unit::kNanoseconds;
  std::vector<Figure> figures = {
      {"calls", Unit::kCount, [](const Function& function) { return if_timed(function, function.costs.calls); }},
      {"total-ns", kTime, [](const Function& function) { return if_timed(function, function.costs.total_ns); }},
      {"self-ns", kTime, [](const Function& function) { return if_timed(function, function.costs.self_ns); }},
      {"min-ns", kTime, [](const Function& function) { return function.min_ns; }},
      {"max-ns", kTime, [](const Function& function) { return function.max_ns; }},
      {"p50-ns", kTime, [](const Function& function) { return percentile_ns(function, 0.5); }},
      {"p90-ns", kTime, [](const Function& function) { return percentile_ns(function, 0.9); }},
      {"p99-ns", kTime, [](const Function& function) { return percentile_ns(function, 0.99); }},
  };
  for (const HeapField& heap : kHeapFields) {
    figures.push_back({heap.key, heap.unit, [heap, recorded = profile.heap.has_value()](const Function& function) {
                         return recorded ? std::optional(function.costs.heap.*heap.field) : std::nullopt;
                       }});
  }
  return figures;
}

std::vector<Figure> counter_figures(const Profile& profile) {
  std::vector<Figure> figures;
  for (size_t which = 0; which < profile.counters.size(); ++which) {
    const Counter& counter = profile.counters[which];
    figures.push_back(
        {counter.name, unit_of(counter), [which, available = counter.available](const Function& function) {
           return available ? if_timed(function, function.counters[which]) : std::nullopt;
         }});
  }
  return figures;
}

Figure require_figure(const Profile& profile, const std::string& key) {
  std::vector<std::string> keys;
  for (const auto& figures : {figures_of(profile), counter_figures(profile)}) {
    for (const Figure& figure : figures) {
      if (figure.key == key || figure.key == key + "-ns") return figure;
      keys.push_back(figure.key.substr(0, figure.key.find("-ns")));
    }
  }
  throw InputError(fmt::format("there is no figure \"{}\"; there are {}", key, fmt::join(keys, ", ")));
}

Derived derive(const Profile& profile, const Function& function) {
  if (!function.timed()) return {};
  Derived derived{std::nullopt, ratio(profile, function, "instructions", "cycles"),
                  ratio(profile, function, "branch-misses", "branches"),
                  ratio(profile, function, "cache-misses", "cache-references")};
  if (const Index cpu = find_counter(profile, "cpu-time"); cpu != kNone) {
    derived.waiting_ns = std::max<int64_t>(0, function.costs.self_ns - function.counters[cpu]);
  }
  return derived;
}

}  // namespace hperf
