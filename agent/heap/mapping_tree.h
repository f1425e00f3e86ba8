// Address ranges that do not overlap, in order. It is a treap, so any change takes logarithmic time.
#pragma once

#include "agent/base/address_range.h"
#include "agent/format/units.h"

namespace hperf::agent {

enum class MappingUse : uint32_t {
  kProgram,
  kReserved,  // by the program, and never yet accessible
  kAllocator,
};

struct Mapping {
  AddressRange range;
  uint64_t serial;  // higher for later ones
  format::Ref site;
  MappingUse use;
};

class MappingTree {
 public:
  // The lowest that ends above the address, or null. Its range may be narrowed in place.
  Mapping* first_ending_after(uintptr_t address) const;
  // False for want of memory.
  bool insert(const Mapping& mapping);
  void erase(const Mapping& mapping);

 private:
  struct Node {
    Mapping mapping;
    Node* lower;
    Node* higher;
  };

  Node* take_node();

  Node* root_ = nullptr;
  Node* free_ = nullptr;
  std::span<Node> unused_;
  size_t made_ = 0;
};

}  // namespace hperf::agent
