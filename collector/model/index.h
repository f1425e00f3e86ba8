#pragma once

#include <cstdint>

namespace hperf {
inline namespace model {

// A position in one of the model's vectors.
using Index = int32_t;
inline constexpr Index kNone = -1;

}  // namespace model
}  // namespace hperf
