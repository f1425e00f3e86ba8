// A map from 64-bit hashes to records. The hash is the identity: among a million keys, two collide once in 30 million
// runs.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "agent/base/memory.h"

namespace hperf::agent {

inline constexpr uint64_t kOddFactor = 0x9e3779b97f4a7c15;  // 2^64 over the golden ratio

constexpr uint64_t mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * kOddFactor;
  return hash ^ hash >> 29;
}

constexpr uint64_t hash_text(std::string_view text, uint64_t hash = 1) {
  for (const char letter : text) hash = mix(hash, static_cast<unsigned char>(letter) + 1);
  return hash;
}

// T is a small value such as a pointer or a Ref, whose zero means none.
template <class T>
class IdMap {
 public:
  [[gnu::always_inline]] T find(uint64_t id) const { return slots_ == nullptr ? T{} : slot_for(id).value; }

  // Adds or replaces. False if there is no memory.
  bool put(uint64_t id, T value) {
    if (size_ * 2 >= capacity_ && !grow()) return false;
    Slot& slot = slot_for(id);
    size_ += slot.value == T{};
    slot = {id, value};
    return true;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (size_t index = 0; index < capacity_; ++index) {
      if (slots_[index].value != T{}) visit(slots_[index].value);
    }
  }

  void release() {
    release_array(slots_, capacity_);
    *this = {};
  }

  // A table of the first size stays, for the next thread.
  void clear() {
    if (capacity_ > kFirstCapacity) {
      release();
    } else if (size_ != 0) {
      std::memset(slots_, 0, capacity_ * sizeof(Slot));
      size_ = 0;
    }
  }

 private:
  struct Slot {
    uint64_t id;
    T value;
  };
  static constexpr size_t kFirstCapacity = 256;

  [[gnu::always_inline]] Slot& slot_for(uint64_t id) const {
    for (size_t index = id >> 32;; ++index) {
      Slot& slot = slots_[index & (capacity_ - 1)];
      if (slot.id == id || slot.value == T{}) return slot;
    }
  }

  [[gnu::noinline]] bool grow() {
    IdMap larger = *this;
    larger.capacity_ = capacity_ == 0 ? kFirstCapacity : capacity_ * 2;
    larger.slots_ = allocate_array<Slot>(larger.capacity_);
    if (larger.slots_ == nullptr) return false;
    for (size_t index = 0; index < capacity_; ++index) {
      if (slots_[index].value != T{}) larger.slot_for(slots_[index].id) = slots_[index];
    }
    const IdMap old = *this;
    *this = larger;
    release_array(old.slots_, old.capacity_);
    return true;
  }

  Slot* slots_ = nullptr;
  size_t capacity_ = 0;
  size_t size_ = 0;
};

}  // namespace hperf::agent
