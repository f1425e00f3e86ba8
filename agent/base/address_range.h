#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace hperf::agent {

struct AddressRange {
  uintptr_t start = 0;
  uintptr_t size = 0;

  uintptr_t end() const { return start + size; }
  bool contains(uintptr_t address) const { return address - start < size; }
};

// Empty if `end` comes first.
inline AddressRange range_between(uintptr_t start, uintptr_t end) { return {start, end > start ? end - start : 0}; }

inline AddressRange overlap_of(AddressRange a, AddressRange b) {
  return range_between(std::max(a.start, b.start), std::min(a.end(), b.end()));
}

template <class T>
AddressRange range_of_object(const T& object) {
  return {reinterpret_cast<uintptr_t>(&object), sizeof object};
}

// Visits what `holes` leave of `range`. They are in the order of their starts, and those that have been passed are
// dropped, so ranges must come in order too.
template <class Visit>
void for_each_part_outside(AddressRange range, std::span<const AddressRange>& holes, Visit visit) {
  uintptr_t start = range.start;
  for (; !holes.empty() && holes.front().start < range.end(); holes = holes.subspan(1)) {
    if (start < holes.front().start) visit(range_between(start, holes.front().start));
    start = std::max(start, holes.front().end());
    if (start > range.end()) break;
  }
  if (start < range.end()) visit(range_between(start, range.end()));
}

}  // namespace hperf::agent
