// One stay in the agent's slow paths.
#pragma once

#include "agent/process/threads.h"
#include "agent/recording/recording_clock.h"

namespace hperf {

// For a function hook or a scope. It takes over a gate that is closed already, and opens it at the end.
class CallVisit {
 public:
  [[gnu::always_inline]] CallVisit() : thread_(current_thread()) {
    if (thread_ == nullptr || tls.gate < kWatched) return;
    if (g_settings.counter_count > 0) thread_->calls.charge_counts();
    if (g_settings.cpu_time) thread_->calls.charge_waiting(g_clock.now());
  }
  CallVisit(const CallVisit&) = delete;
  CallVisit& operator=(const CallVisit&) = delete;
  [[gnu::always_inline]] ~CallVisit() {
    if (thread_ != nullptr && g_settings.counter_count > 0) thread_->calls.meter().resume_counts();
    open_gate(tls.gate & ~kBusy);
  }

  explicit operator bool() const { return thread_ != nullptr; }
  ThreadContext* operator->() const { return thread_; }
  ThreadContext& operator*() const { return *thread_; }

 private:
  ThreadContext* thread_;
};

// False inside the agent, and on a thread that does not record.
[[gnu::always_inline]] inline bool try_close_gate() {
  if ((tls.gate & kBusy) != 0 || tls.gate == kOff) return false;
  close_gate(tls.gate);
  return true;
}

// For any other work within a call: its time and its counts are the agent's, not the call's.
class Pause {
 public:
  [[gnu::always_inline]] Pause() : closed_(try_close_gate()), thread_(closed_ ? current_thread() : nullptr) {
    if (thread_ == nullptr || thread_->calls.empty()) return;
    // Half a call's cost stands for the two readings of the clock, and the way in and out.
    began_ = g_clock.now() - (tls.gate < kGeneral ? g_costs.timed / 2 / format::kOverheadPerTick : 0);
    if (g_settings.counter_count > 0) thread_->calls.charge_counts();
  }
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;
  [[gnu::always_inline]] ~Pause() {
    if (thread_ != nullptr && began_ != 0) {
      if (g_settings.counter_count > 0) thread_->calls.meter().resume_counts();
      thread_->calls.charge_pause(began_);
    }
    if (closed_) open_gate(tls.gate & ~kBusy);
  }

  explicit operator bool() const { return thread_ != nullptr; }
  ThreadContext* operator->() const { return thread_; }

 private:
  bool closed_;
  ThreadContext* thread_;
  format::Ticks began_ = 0;
};

}  // namespace hperf
