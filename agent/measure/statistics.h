#pragma once

#include <span>

namespace hperf {

struct Line {
  double slope;
  double intercept;
  double r_squared;
};

// Least squares. `x` must hold two different values.
Line fit_line(std::span<const double> x, std::span<const double> y);

}  // namespace hperf
