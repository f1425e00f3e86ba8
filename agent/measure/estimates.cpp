// Measurements for which the library runs the work itself.
#include <algorithm>
#include <numeric>
#include <optional>
#include <random>

#include "agent/measure/handle.h"
#include "agent/measure/statistics.h"

namespace hperf {
namespace {

std::optional<Sample> run_uninterrupted(hperf_measure& measure, hperf_measure_work work, void* argument,
                                        size_t repetitions) {
  constexpr int kMaxTries = 100;
  Meter& meter = meter_of(measure);
  measure.started = false;
  for (int attempt = 0; attempt < kMaxTries; ++attempt) {
    meter.start();
    work(argument, repetitions);
    const Sample sample = meter.stop();
    if (!sample.interrupted) return corrected(measure, sample);
  }
  return std::nullopt;
}

// Runs at several repetition counts, which are called levels here.
class CostExperiment {
 public:
  explicit CostExperiment(size_t max_repetitions) : levels_(std::min(max_repetitions, kMaxLevels)) {
    for (size_t level = 0; level < levels_; ++level) {
      const size_t repetitions = 1 + (max_repetitions - 1) * level / (levels_ - 1);
      repetitions_[level] = repetitions;
    }
  }

  // Each round takes the levels in a new order, so that a drift in speed does not pass for a slope.
  bool run(hperf_measure& measure, hperf_measure_work work, void* argument) {
    size_t order[kMaxLevels];
    std::iota(order, order + levels_, 0);
    std::minstd_rand random;
    for (size_t round = 0; round < kRounds; ++round) {
      std::shuffle(order, order + levels_, random);
      for (const size_t level : std::span(order, levels_)) {
        const auto sample = run_uninterrupted(measure, work, argument, static_cast<size_t>(repetitions_[level]));
        if (!sample) return false;
        samples_[level][round] = *sample;
      }
    }
    return true;
  }

  // Through each level's median, which interrupts and cold caches do not move.
  Line fit(Quantity quantity) const {
    double medians[kMaxLevels];
    for (size_t level = 0; level < levels_; ++level) {
      double values[kRounds];
      for (size_t round = 0; round < kRounds; ++round) values[round] = samples_[level][round].values[quantity];
      medians[level] = hperf_measure_quantile(values, kRounds, 0.5);
    }
    return fit_line({repetitions_, levels_}, {medians, levels_});
  }

 private:
  static constexpr size_t kMaxLevels = 16;
  static constexpr size_t kRounds = 21;

  size_t levels_;
  double repetitions_[kMaxLevels] = {};
  Sample samples_[kMaxLevels][kRounds] = {};
};

}  // namespace
}  // namespace hperf

hperf_measure_status hperf_measure_interval(hperf_measure* measure, hperf_measure_work work, void* argument,
                                            size_t repetitions, double* elapsed) {
  if (work == nullptr || elapsed == nullptr) return HPERF_MEASURE_INVALID;
  const auto sample = hperf::run_uninterrupted(*measure, work, argument, repetitions);
  if (!sample) return HPERF_MEASURE_INTERRUPTED;
  *elapsed = sample->values[measure->meter.best_quantity()];
  return HPERF_MEASURE_OK;
}

hperf_measure_status hperf_measure_settle(hperf_measure* measure, hperf_measure_work work, void* argument,
                                          size_t repetitions, double* minimum) {
  constexpr int kMaxRuns = 10'000;
  constexpr int kStableRuns = 100;
  constexpr double kStableShare = 0.99;
  if (const auto status = hperf_measure_interval(measure, work, argument, repetitions, minimum)) return status;
  double plateau = *minimum;
  int stable_runs = 0;
  for (int run = 1; run < kMaxRuns; ++run) {
    double elapsed = 0;
    if (const auto status = hperf_measure_interval(measure, work, argument, repetitions, &elapsed)) return status;
    *minimum = std::min(*minimum, elapsed);
    if (elapsed < plateau * kStableShare) {
      plateau = elapsed;
      stable_runs = 0;
    } else if (++stable_runs == kStableRuns) {
      return HPERF_MEASURE_OK;
    }
  }
  return HPERF_MEASURE_UNSTABLE;
}

hperf_measure_status hperf_measure_cost(hperf_measure* measure, hperf_measure_work work, void* argument,
                                        size_t max_repetitions, hperf_cost* cost) {
  if (work == nullptr || cost == nullptr || max_repetitions < 2) return HPERF_MEASURE_INVALID;
  hperf::CostExperiment experiment(max_repetitions);
  if (!experiment.run(*measure, work, argument)) return HPERF_MEASURE_INTERRUPTED;
  const hperf::Line line = experiment.fit(measure->meter.best_quantity());
  const hperf::Line ticks = experiment.fit(hperf::kTicks);
  const double ns_per_tick = measure->meter.ns_per_tick();
  *cost = {line.slope, line.intercept, ticks.slope * ns_per_tick, ticks.intercept * ns_per_tick, line.r_squared};
  return HPERF_MEASURE_OK;
}
