// The quantities that are recorded and add up. Each field of a group has a row in metric_table.cpp, which is all that
// the report's writer and reader, the commands and the page need to know of it.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <functional>

namespace hperf {
inline namespace model {

// Measured for each call path.
struct CallCosts {
  int64_t calls = 0;
  int64_t total_ns = 0;
  int64_t self_ns = 0;
};

// Measured for each stack that allocated or mapped.
struct HeapCosts {
  int64_t allocs = 0;
  int64_t alloc_bytes = 0;
  int64_t leaks = 0;  // Still allocated at the end, the runtime's buffers included.
  int64_t leaked_bytes = 0;
  int64_t peak_bytes = 0;  // Live at the peak of the largest process.
  int64_t temporaries = 0;
  int64_t lost_blocks = 0;  // The leaks that nothing pointed to.
  int64_t lost_bytes = 0;
  int64_t mapped_bytes = 0;  // By mmap and its kin. It is in none of the other figures.
};

// From samples and waits, for the innermost frame of each stack.
struct StackCosts {
  int64_t cpu_self_ns = 0;
  int64_t samples = 0;
  int64_t blocked_ns = 0;
};

// What the metrics that are not recorded follow from.
struct DerivedCosts {
  // The part of `total_ns` that counts towards the function's total: see `set_outermost_times`.
  int64_t outermost_ns = 0;
  int64_t folded_ns = 0;  // What `total_ns` lacks of that, where recursion was folded.
  int64_t hooks_ns = 0;   // Taken out of `self_ns` on the calibration's word.
  // Within `self_ns`, which holds the callees that have no hooks.
  int64_t own_cpu_ns = 0;
  int64_t own_blocked_ns = 0;
};

// Of a node or a function. Everything but `total_ns` and `outermost_ns` leaves callees out.
struct Costs : CallCosts, HeapCosts, StackCosts, DerivedCosts {
  bool estimated = false;  // Some calls were counted but not timed.
  bool callee_estimated = false;

  // Self time is what the callees' totals leave.
  bool self_estimated() const { return estimated || callee_estimated; }
};

template <typename Group>
inline constexpr size_t kFieldCount = sizeof(Group) / sizeof(int64_t);

// Every field of a group, so that a new one cannot be forgotten.
template <typename Group>
auto fields_of(const Group& costs) {
  return std::bit_cast<std::array<int64_t, kFieldCount<Group>>>(costs);
}

template <typename Group, typename Operation>
Group combine(const Group& a, const Group& b, Operation operation) {
  auto fields = fields_of(a);
  for (size_t at = 0; at < fields.size(); ++at) fields[at] = operation(fields[at], fields_of(b)[at]);
  return std::bit_cast<Group>(fields);
}

inline void operator+=(CallCosts& a, const CallCosts& b) { a = combine(a, b, std::plus()); }
inline void operator-=(CallCosts& a, const CallCosts& b) { a = combine(a, b, std::minus()); }
inline void operator+=(HeapCosts& a, const HeapCosts& b) { a = combine(a, b, std::plus()); }
inline void operator-=(HeapCosts& a, const HeapCosts& b) { a = combine(a, b, std::minus()); }

inline void operator+=(Costs& a, const Costs& b) {
  a += static_cast<const CallCosts&>(b);
  a += static_cast<const HeapCosts&>(b);
  static_cast<StackCosts&>(a) = combine<StackCosts>(a, b, std::plus());
  static_cast<DerivedCosts&>(a) = combine<DerivedCosts>(a, b, std::plus());
  a.estimated |= b.estimated;
  a.callee_estimated |= b.callee_estimated;
}

}  // namespace model
}  // namespace hperf
