// How far a figure can move between two runs of one program.
#pragma once

#include <cstdint>

#include "collector/model/metric_table.h"
#include "collector/model/profile.h"

namespace hperf::analysis {

// Whether it differs between runs that do the same work.
bool varies(const MetricDefinition& metric);

// Of an amount that so many samples of that weight add up to.
double sampling_variance(double amount, double sample_weight);
// For the variance of a difference. It is wide, because every function is put to the test.
double sampling_noise(double variance);

// What a run adds to a function's times by chance.
struct Disturbance {
  double preempted_ns = 0;  // Of all its threads: any of it may have struck this function, or one that it waited for.
  double hooks_ns = 0;      // Taken out on the word of a calibration, which differs from run to run.
  double calls = 0;
};

double preempted_ns(const Profile& profile);

// How far above `smaller` the value of one other run can lie by chance, for a metric that is read from clocks or
// counters.
double single_run_noise(const MetricDefinition& metric, double smaller, const Disturbance& of_larger);

}  // namespace hperf::analysis
