#include "collector/analysis/noise.h"

#include <algorithm>
#include <cmath>

namespace hperf::analysis {
namespace {

constexpr double kDeviationsOfOneInAThousand = 3.3;

// Page faults, cold caches and interrupts.
constexpr double kLeastSumNs = 1e6;
constexpr double kLeastCallNs = 1e4;
constexpr double kLeastCount = 10;

// Pre-emption stretches work by at most so much, or else stalls it for so long.
constexpr double kMostStretch = 10;
constexpr double kLongestStallNs = 1e8;

// Of a function's calls, the share that must be slow to move the metric.
double share_of_calls_above(const MetricDefinition& metric) {
  return metric.key == "max-ns" ? 0 : metric.key == "p99-ns" ? 0.01 : metric.key == "p90-ns" ? 0.1 : 0.5;
}

}  // namespace

bool varies(const MetricDefinition& metric) {
  return metric.is_timed() || metric.source == Source::kSamples || metric.source == Source::kWaits;
}

double sampling_variance(double amount, double sample_weight) { return (amount + sample_weight) * sample_weight; }

double sampling_noise(double variance) { return kDeviationsOfOneInAThousand * std::sqrt(variance); }

double preempted_ns(const Profile& profile) {
  double ns = 0;
  for (const Thread& thread : profile.threads)
    ns += static_cast<double>(thread.times ? thread.times->preempted_ns.value_or(0) : 0);
  return ns;
}

// Shared cores, caches and clock speeds can halve the speed of any code.
double single_run_noise(const MetricDefinition& metric, double smaller, const Disturbance& of_larger) {
  if (metric.key == "instructions" || metric.key == "branches") return 0;
  if (metric.unit != Unit::kNanoseconds) return std::max(smaller, is_whole(metric.unit) ? kLeastCount : 0);
  const double stall_ns = std::max(kLongestStallNs, kMostStretch * smaller);
  if (metric.aggregation != Aggregation::kSingleCalls)
    return std::max(smaller, kLeastSumNs) + of_larger.hooks_ns + std::min(of_larger.preempted_ns, stall_ns);
  const double slow_calls = 1 + std::floor(of_larger.calls * share_of_calls_above(metric));
  return std::max({smaller, kLeastCallNs, slow_calls == 1 ? kLeastSumNs : 0}) +
         std::min(of_larger.preempted_ns / slow_calls, stall_ns);
}

}  // namespace hperf::analysis
