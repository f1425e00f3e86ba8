// What every hook reads first.
#pragma once

#include <pthread.h>

#include <cstdint>

#include "agent/base/atomic.h"
#include "agent/base/signal_mask.h"
#include "agent/calls/frame.h"

namespace hperf {

// Which hooks a thread runs. kBusy is added while it is inside the agent.
enum Gate : uint8_t {
  kUnattached = 0,
  kBusy = 1,
  kExact = 2,
  kSelective = 4,  // some calls are not timed: fast timing, or filters
  kWatched = 6,    // selective, with an eye on context switches for cpu-time
  kGeneral = 8,    // always the slow path: counters, or no cycle clock
  kOff = 10,
};

struct ThreadContext;

struct HookState {
  Frame* top;
  uint8_t gate;
  bool in_allocator;
  uint32_t switches_seen;
  const volatile uint32_t* switches;
  SignalSet held_signals;  // that arrived while busy, and stay blocked until then
  ThreadContext* context;
};

inline thread_local constinit HookState tls{};

// Part of every key. Changing it sends every thread's next calls down the slow path, at no cost to the usual one. It
// has a page to itself, which the kernel zeroes in a forked child, so that even a raw fork is noticed.
struct alignas(4096) Salt {
  uint64_t value;
};
inline Salt g_salt;

// While either is above 0, no node is keyed to the present salt.
struct Suspensions {
  int disabled;
  int unloading;
};
inline Suspensions g_suspensions;

inline bool is_enabled() { return load_relaxed(g_suspensions.disabled) == 0; }

inline void change_salt() {
  static uint64_t changes;
  store_release(g_salt.value, mix(0, atomic_add(changes, 1)));
}

// The calibrated costs that the hooks add up.
struct HookCosts {
  format::Overhead timed;
  format::Overhead untimed;
  format::Overhead kept;
  format::Overhead waited_for;  // what kWaitsForWork adds
};
inline HookCosts g_costs;

// Among the held signals, this one, which cannot be held, stands for asynchronous cancellation.
inline constexpr SignalSet kHeldCancellation = signal_bit(SIGKILL);

// Until the gate opens. A thread that was cancelled within a slow path might take a lock with it.
inline void hold_cancellation() {
  int before = 0;
  pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &before);
  if (before == PTHREAD_CANCEL_ASYNCHRONOUS) atomic_or(tls.held_signals, kHeldCancellation);
}

[[gnu::cold, gnu::noinline]] inline void release_held_signals() {
  const SignalSet held = __atomic_exchange_n(&tls.held_signals, 0, __ATOMIC_RELAXED);
  if (held != kHeldCancellation) change_signal_mask(SIG_UNBLOCK, held);
  if ((held & kHeldCancellation) != 0) pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, nullptr);
}

[[gnu::always_inline]] inline void close_gate(uint8_t gate) {
  tls.gate = gate | kBusy;
  compiler_barrier();
}

[[gnu::always_inline]] inline void open_gate(uint8_t gate) {
  compiler_barrier();
  tls.gate = gate;
  compiler_barrier();
  if (tls.held_signals != 0) [[unlikely]]
    release_held_signals();
}

// Within this, hooks record nothing and the program's signal handlers wait. It may be nested.
class Busy {
 public:
  Busy() : was_busy_((tls.gate & kBusy) != 0) { close_gate(tls.gate); }
  Busy(const Busy&) = delete;
  Busy& operator=(const Busy&) = delete;
  ~Busy() {
    if (!was_busy_) open_gate(tls.gate & ~kBusy);
  }
  bool is_nested() const { return was_busy_; }

 private:
  bool was_busy_;
};

}  // namespace hperf
