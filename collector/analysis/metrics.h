#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "collector/model/profile.h"

namespace hperf {

enum class Unit : uint8_t { kCount, kNanoseconds, kBytes };

std::string format_value(double value, Unit unit);

bool is_heap_figure(const std::string& key);

// A cost that each node has for itself alone, so that it can be summed along paths.
struct Metric {
  std::string name;
  Unit unit = Unit::kCount;
  std::function<int64_t(const CallTree&, Index)> of;
};

// Time and calls, and those of the heap and the counters if the profile has them.
std::vector<Metric> metrics_of(const Profile& profile);

// The same, but of a program that is not instrumented only those of the heap.
std::vector<Metric> measured_metrics(const Profile& profile);

// Without a name: self-ns, or else allocs. Throws InputError if there is no such metric or it was not measured.
Metric require_metric(const Profile& profile, const std::string& name);

// Each node's value with its descendants' added.
std::vector<int64_t> inclusive_values(const CallTree& tree, const Metric& metric);

// A figure of a whole function, by its key in `hperf report --json`. It gives nothing where nothing was measured.
struct Figure {
  std::string key;
  Unit unit = Unit::kCount;
  std::function<std::optional<int64_t>(const Function&)> of;
};

std::vector<Figure> figures_of(const Profile& profile);

// The same for each requested counter.
std::vector<Figure> counter_figures(const Profile& profile);

// Also takes a time's key without "-ns", and counters. Throws InputError.
Figure require_figure(const Profile& profile, const std::string& key);

// Figures that follow from counters: waiting time, instructions a cycle and miss rates.
struct Derived {
  std::optional<int64_t> waiting_ns;
  std::optional<double> ipc;
  std::optional<double> branch_miss_rate;
  std::optional<double> cache_miss_rate;
};

Derived derive(const Profile& profile, const Function& function);

}  // namespace hperf
