// A lock for sections of microseconds that can never hang the program. Its holder may be gone for good, through a fault
// or an asynchronous cancellation, so a waiter gives up on a hold that lasts ten seconds, and its caller does without.
#pragma once

#include <cstdint>

#include "agent/base/atomic.h"
#include "agent/base/check.h"

namespace hperf::agent {

// A signal handler for samples does without rather than stall its thread.
enum class Patience { kSeconds, kMicroseconds };

class BriefLock {
 public:
  bool lock(Patience patience) { return atomic_replace(state_, kFree, kHeld) || wait(patience); }
  void unlock() {
    HPERF_CHECK(is_held());
    const uint32_t hold = load_relaxed(state_);
    store_release(state_, kFree);
    if (hold != kHeld) [[unlikely]]
      wake_a_waiter();
  }
  bool is_held() const { return load_relaxed(state_) != kFree; }
  // For a forked child, where the holder does not exist.
  void abandon_if_held() {
    if (is_held()) store_relaxed(state_, kAbandoned);
  }

 private:
  // Any higher state is a hold that others may sleep on. Its number tells it from later ones.
  static constexpr uint32_t kFree = 0, kHeld = 1, kAbandoned = 2;
  bool wait(Patience patience);
  [[gnu::cold]] void wake_a_waiter();

  uint32_t state_ = kFree;
};

class Locked {
 public:
  explicit Locked(BriefLock& lock, Patience patience = Patience::kSeconds)
      : lock_(lock.lock(patience) ? &lock : nullptr) {}
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;
  ~Locked() {
    if (lock_ != nullptr) lock_->unlock();
  }
  explicit operator bool() const { return lock_ != nullptr; }

 private:
  BriefLock* lock_;
};

}  // namespace hperf::agent
