// Frame rules by return address, shared by all threads. Reading takes no lock.
#pragma once

#include "agent/base/atomic.h"
#include "agent/base/brief_lock.h"
#include "agent/base/id_map.h"
#include "agent/unwind/frame_rule.h"

namespace hperf::agent {

class RuleCache {
 public:
  [[gnu::always_inline]] FrameRule rule_at(uintptr_t return_address, Patience patience = Patience::kSeconds) {
    const uint64_t key = return_address | load_relaxed(generation_);
    FrameRule rule;
    return read(entries_[first_index(return_address)], key, rule) ? rule : search(return_address, key, patience);
  }

  // False if only a search could tell.
  [[gnu::always_inline]] bool find_known(uintptr_t return_address, FrameRule& rule) const {
    return read(entries_[first_index(return_address)], return_address | load_relaxed(generation_), rule);
  }

  // Code may have been unloaded.
  void invalidate();
  void after_fork(bool modules_keep_their_ids);

 private:
  static constexpr int kIndexBits = 16;
  static constexpr size_t kProbes = 4;
  static constexpr uint64_t kGenerationStep = uint64_t{1} << 48;

  // The writer clears `key` before it changes `rule`, so a reader that sees one key before and after has that key's
  // rule.
  struct alignas(32) Entry {
    uint64_t key;
    FrameRule rule;
  };

  static size_t first_index(uintptr_t address) { return address * kOddFactor >> (64 - kIndexBits); }

  [[gnu::always_inline]] static bool read(const Entry& entry, uint64_t key, FrameRule& rule) {
    if (load_acquire(entry.key) != key) return false;
    rule = entry.rule;
    std::atomic_thread_fence(std::memory_order_acquire);
    return load_relaxed(entry.key) == key;
  }

  FrameRule search(uintptr_t return_address, uint64_t key, Patience patience);

  BriefLock lock_;
  uint64_t generation_ = 0;
  Entry entries_[(size_t{1} << kIndexBits) + kProbes] = {};
};

inline RuleCache g_rules;

}  // namespace hperf::agent
