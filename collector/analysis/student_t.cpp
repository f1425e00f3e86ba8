#include "collector/analysis/student_t.h"

#include <boost/math/distributions/students_t.hpp>

namespace hperf::analysis {

double student_t_95(double degrees_of_freedom) {
  using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  return quantile(boost::math::students_t_distribution<double, InDoubles>(degrees_of_freedom), 0.975);
}

}  // namespace hperf::analysis
