// What the wrappers of mmap and its kin tell the agent.
#pragma once

#include <cstdint>

#include "agent/base/address_range.h"
#include "agent/heap/mapping_tree.h"
#include "agent/platform/registers.h"

namespace hperf::agent {

// One call that changes the address space. It is made before the call, and told the outcome.
class MappingChange {
 public:
  // `leaving` is what the call may unmap.
  MappingChange(const Registers& caller, bool by_allocator, AddressRange leaving = {});

  void mapped(AddressRange range, bool is_accessible = true) const;
  void unmapped(AddressRange range) const;
  // `to` has the contents of what was leaving.
  void remapped(AddressRange from, AddressRange to) const;
  // What was only reserved there counts from now on.
  void made_accessible(AddressRange range) const;

 private:
  void add(AddressRange range, MappingUse use) const;

  const Registers& caller_;
  bool is_watched_;
  bool by_allocator_;
  bool was_reserved_ = false;
  uint64_t serial_before_ = 0;
};

}  // namespace hperf::agent
