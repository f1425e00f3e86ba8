#pragma once

#include <cstdint>

namespace hperf::agent {

struct AddressRange {
  uintptr_t start = 0;
  uintptr_t size = 0;

  uintptr_t end() const { return start + size; }
  bool contains(uintptr_t address) const { return address - start < size; }
};

}  // namespace hperf::agent
