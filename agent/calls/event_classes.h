// Events are classed by importance: calls by their length, and after them heap events by the size of their blocks.
#pragma once

#include <cstdint>

#include "agent/format/heap.h"

namespace hperf::agent {

inline constexpr uint32_t kBucketsPerClass = 2;
inline constexpr uint32_t kCallClasses = 200;
inline constexpr uint32_t kEventClasses = kCallClasses + format::kSizeClasses;

// Calls and the heap share a budget. When it is short, the heap keeps a quarter.
inline constexpr uint64_t kHeapSharesInBudget = 4;

}  // namespace hperf::agent
