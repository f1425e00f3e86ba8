// What every hook reads first.
//
// Terms
//   fast path   What a hook does for a call on a known path: no lock, no system call, no allocation (fast_path.h).
//   slow path   Everything else.
//   mode        Which fast path a thread's hooks take, if any. The settings choose it.
//   inside      The thread is running the agent's code. Its records may then be half changed.
//   epoch       A number that is part of every key that a fast path compares. A new epoch matches no old key, so it
//               sends every thread down the slow path once, at no cost to the fast one. So does a pause.
//
// Invariants
//   - While a thread is inside, its hooks record nothing, and the program's signal handlers wait (signals/hold.h).
//   - The epoch is 0 exactly when the image has yet to start, or has forked and not noticed.
//
// Who changes what
//   tls             Only its own thread, and that thread's signal handlers, which leave it as they found it.
//   g_epoch         Any thread, after it has stored what the others are to see. The kernel zeroes it in a forked child.
//   g_suspensions   hperf_disable and dlclose. Each then starts a new epoch.
//   g_costs         The one thread that calibrates, before the first recorded call.
#pragma once

#include <pthread.h>

#include <algorithm>
#include <cstdint>

#include "agent/base/atomic.h"
#include "agent/base/signal_mask.h"
#include "agent/calls/shadow_frame.h"
#include "agent/format/waits.h"
#include "agent/recording/control.h"

namespace hperf::agent {

// In the order of their cost. kInside is added to the mode, so that one comparison tests both.
enum HookMode : uint8_t {
  kUnattached = 0,
  kInside = 1,
  kAllTimed = 2,
  kSomeUntimed = 4,      // fast timing, or filters
  kWatchesSwitches = 6,  // the same, with an eye on context switches for cpu-time
  kAlwaysSlow = 8,       // counters, or no cycle clock
  kOff = 10,
};

struct ThreadContext;

struct HookState {
  ShadowFrame* top;
  uint8_t mode;
  bool in_allocator;
  uint32_t pause_switches_seen;
  uint32_t switches_seen;  // of context
  const volatile uint32_t* switches;
  SignalSet held_signals;  // that arrived while it was inside, and stay blocked until it leaves
  ThreadContext* context;
  format::ThreadWaits* waits;  // in its record
};

inline thread_local constinit HookState tls{};

// It has a page to itself, which is what the kernel wipes. So even a raw fork is noticed.
struct alignas(4096) Epoch {
  uint64_t value;
  bool records_waits;  // so a fork cannot write in its parent's records
};
inline Epoch g_epoch;

inline void start_new_epoch() {
  static uint64_t count;
  store_release(g_epoch.value, mix(0, atomic_add(count, 1)));
}

// A fast path passes the recording's present count of switches. A slow one goes by those that the thread has followed.
[[gnu::always_inline]] inline uint64_t frame_key(uintptr_t function, uint32_t switches = tls.pause_switches_seen) {
  return function ^ (g_epoch.value + switches);
}

// While either is above 0, no node gets a key of the present epoch.
struct Suspensions {
  int disabled;
  int unloading;
};
inline Suspensions g_suspensions;

inline bool is_enabled() { return load_relaxed(g_suspensions.disabled) == 0 && !is_paused(); }

// The calibrated costs that the hooks add up.
struct HookCosts {
  format::Overhead timed;
  format::Overhead untimed;
  format::Overhead kept;
  format::Overhead inside;  // the part of `timed` that lies within the call
  // What a call with fences costs more, within itself and around itself (signed).
  format::Overhead fences_inside;
  format::Overhead fences_outside;
  format::Overhead slow_inside;        // what a call costs more within itself, if it leaves by the slow hook
  format::Overhead watched_hook;       // what a hook costs more in a thread that watches for fibers
  format::Overhead shortest_timeable;  // of a corrected time
};
inline HookCosts g_costs;

// A call's corrected time. Signed.
[[gnu::always_inline]] inline int64_t corrected_time(format::Ticks duration, format::Overhead overhead) {
  return static_cast<int64_t>(duration * format::kOverheadPerTick - overhead - g_costs.inside);
}

inline bool is_timeable(format::Ticks duration, format::Overhead overhead) {
  return corrected_time(duration, overhead) >= static_cast<int64_t>(g_costs.shortest_timeable);
}

// Lowers the frame's overhead as far as is needed for its corrected time to hold that of its callees. Returns that
// time.
[[gnu::always_inline]] inline format::Overhead settle_overhead(ShadowFrame& frame, format::Ticks duration) {
  const int64_t estimate = corrected_time(duration, frame.overhead);
  const int64_t time = std::max(estimate, static_cast<int64_t>(frame.timeable));
  frame.overhead -= time - estimate;
  return time;
}

// Among the held signals, this one, which cannot be held, stands for asynchronous cancellation.
inline constexpr SignalSet kHeldCancellation = signal_bit(SIGKILL);

// Until the thread leaves the agent. One that was cancelled within a slow path might take a lock with it.
inline void hold_cancellation() {
  int before = 0;
  pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &before);
  if (before == PTHREAD_CANCEL_ASYNCHRONOUS) atomic_or(tls.held_signals, kHeldCancellation);
}

// Not marked cold: gcc would then move the fast paths' endings out of line with it.
[[gnu::noinline]] inline void release_held_signals() {
  const SignalSet held = __atomic_exchange_n(&tls.held_signals, 0, __ATOMIC_RELAXED);
  if (held != kHeldCancellation) change_signal_mask(SIG_UNBLOCK, held);
  if ((held & kHeldCancellation) != 0) pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, nullptr);
}

[[gnu::always_inline]] inline bool is_inside_agent() { return (tls.mode & kInside) != 0; }

// A fast path knows the mode, and passes it to spare a load.
[[gnu::always_inline]] inline void enter_agent(uint8_t mode = tls.mode) {
  tls.mode = mode | kInside;
  compiler_barrier();
}

[[gnu::always_inline]] inline void leave_agent(uint8_t mode = tls.mode & ~kInside) {
  compiler_barrier();
  tls.mode = mode;
  compiler_barrier();
  if (tls.held_signals != 0) [[unlikely]]
    release_held_signals();
}

// False if the thread is inside already, or does not record.
[[gnu::always_inline]] inline bool try_enter_agent() {
  if (is_inside_agent() || tls.mode == kOff) return false;
  enter_agent();
  return true;
}

// It may be nested.
class InsideAgent {
 public:
  InsideAgent() : was_inside_(is_inside_agent()) { enter_agent(); }
  InsideAgent(const InsideAgent&) = delete;
  InsideAgent& operator=(const InsideAgent&) = delete;
  ~InsideAgent() {
    if (!was_inside_) leave_agent();
  }
  bool is_nested() const { return was_inside_; }

 private:
  bool was_inside_;
};

}  // namespace hperf::agent
