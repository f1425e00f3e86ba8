// The live blocks of one megabyte in which addresses are used again and again. Each aligned address has a slot of its
// own, so there is no search and no lock, and blocks that are near each other share cache lines here too.
#pragma once

#include <cstddef>

#include "agent/base/atomic.h"
#include "agent/heap/block.h"

namespace hperf::agent {

class BusyRegion {
 public:
  static constexpr int kBits = 20, kAlignmentBits = 4;
  static constexpr size_t kSlots = size_t{1} << (kBits - kAlignmentBits);
  using Slot = uint64_t;  // the size above the site; 0 if empty

  BusyRegion() = default;
  // `slots` are empty.
  BusyRegion(BlockKey any_key, Slot* slots) : mark_(mark_of(any_key >> kBits << kBits)), slots_(slots) {}

  // For an unused region, which other threads may be asking meanwhile.
  void publish(const BusyRegion& filled) {
    slots_ = filled.slots_;
    store_release(mark_, filled.mark_);
  }

  Slot* slots() const { return slots_; }
  [[gnu::always_inline]] bool covers(BlockKey key) const { return mark_of(key) == load_acquire(mark_); }
  [[gnu::always_inline]] bool takes(BlockKey key, Block block) const { return covers(key) && block.size >> 32 == 0; }

  [[gnu::always_inline]] Block find(BlockKey key) const { return block_in(load_relaxed(slot_for(key))); }
  // Returns the block that was there.
  [[gnu::always_inline]] Block exchange(BlockKey key, Block block) const {
    Slot& slot = slot_for(key);
    const Slot before = load_relaxed(slot);
    store_relaxed(slot, block.size << 32 | block.site);
    return block_in(before);
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (size_t index = 0; mark_ != 0 && index < kSlots; ++index) {
      if (slots_[index] != 0) visit(~mark_ | index << kAlignmentBits, block_in(slots_[index]));
    }
  }

 private:
  // Never 0. Keys that are not aligned differ in it from those that are.
  static uint64_t mark_of(BlockKey key) { return ~(key & ~((kSlots - 1) << kAlignmentBits)); }
  static Block block_in(Slot slot) { return {slot >> 32, static_cast<format::Ref>(slot)}; }
  Slot& slot_for(BlockKey key) const { return slots_[key >> kAlignmentBits & (kSlots - 1)]; }

  uint64_t mark_ = 0;
  Slot* slots_ = nullptr;
};

}  // namespace hperf::agent
