#include "agent/measure/statistics.h"

#include <hperf/measure.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hperf {

Line fit_line(std::span<const double> x, std::span<const double> y) {
  const double mean_x = std::accumulate(x.begin(), x.end(), 0.0) / x.size();
  const double mean_y = std::accumulate(y.begin(), y.end(), 0.0) / y.size();
  double xx = 0;
  double xy = 0;
  double yy = 0;
  for (size_t i = 0; i < x.size(); ++i) {
    xx += (x[i] - mean_x) * (x[i] - mean_x);
    xy += (x[i] - mean_x) * (y[i] - mean_y);
    yy += (y[i] - mean_y) * (y[i] - mean_y);
  }
  const double slope = xy / xx;
  return {slope, mean_y - slope * mean_x, yy == 0 ? 1 : xy * xy / (xx * yy)};
}

}  // namespace hperf

double hperf_measure_quantile(double* samples, size_t count, double quantile) {
  if (count == 0 || std::isnan(quantile) || quantile < 0 || quantile > 1) return NAN;
  if (std::any_of(samples, samples + count, [](double sample) { return std::isnan(sample); })) return NAN;
  std::sort(samples, samples + count);
  const double position = quantile * (count - 1);
  const auto below = static_cast<size_t>(position);
  return std::lerp(samples[below], samples[std::min(below + 1, count - 1)], position - below);
}
