#pragma once

namespace hperf::analysis {

// The two-sided 95% point of Student's t.
double student_t_95(double degrees_of_freedom);

}  // namespace hperf::analysis
