// Finds the format::WaitObject for what a thread has waited on, or none.
#pragma once

#include "agent/base/fixed_text.h"
#include "agent/base/id_map.h"
#include "agent/format/units.h"

namespace hperf::agent {

class WaitObjects {
 public:
  void clear();

  format::Ref at_address(uintptr_t address);
  format::Ref of_descriptor(int descriptor);

 private:
  format::Ref in_block(uintptr_t address, uint64_t id);
  void remember(uint64_t id, uint32_t value);

  // By address: a variable's object, or how far the address lies within its block. By file or by site: the object.
  IdMap<uint32_t> known_;
  uint32_t known_count_;
  Path path_;  // too large for a fiber's stack
};

}  // namespace hperf::agent
