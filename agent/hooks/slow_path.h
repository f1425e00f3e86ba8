// One stay in the agent's slow paths. It first waits for the program's work, or a cache miss that is still under way
// would pass in the agent's time.
#pragma once

#include "agent/calls/charges.h"
#include "agent/calls/fence_policy.h"
#include "agent/hooks/lean_hooks.h"
#include "agent/process/threads.h"
#include "agent/recording/recording_clock.h"
#include "agent/stacks/stack_switches.h"

namespace hperf::agent {

// For a function hook or a scope. The thread is inside the agent already, and leaves it at the end.
class SlowHook {
 public:
  [[gnu::always_inline]] SlowHook() : thread_(current_thread()) {
    if (thread_ == nullptr) return;
    finish_earlier_work();
    // The counts are read before any work of varying length, and belong to the stack that proves to be running.
    uint64_t growth[format::kMaxCounters];
    if (g_settings.counter_count > 0) thread_->calls.counters.take_counts(growth);
    follow_stack_switch(thread_->calls, thread_->walker, current_registers());
    follow_patches(*thread_);
    if (tls.mode < kWatchesSwitches) return;
    if (g_settings.counter_count > 0) add_counts(thread_->calls, growth);
    if (g_settings.cpu_time) charge_waiting(thread_->calls, g_clock.now());
  }
  SlowHook(const SlowHook&) = delete;
  SlowHook& operator=(const SlowHook&) = delete;
  [[gnu::always_inline]] ~SlowHook() {
    if (thread_ != nullptr && tls.mode >= kAlwaysSlow) {
      if (thread_->calls.machine.is_watching()) {
        thread_->calls.machine.note_seen(g_clock.now());
        add_agent_time(*tls.top, g_costs.watched_hook);
      }
      if (g_settings.counter_count > 0) thread_->calls.counters.resume_counts();
    }
    leave_agent();
  }

  // For an exit. Where every hook is slow, or the call has paid for fences, that covers the way here.
  format::Ticks end_of_call() const {
    if (tls.mode < kAlwaysSlow && !thread_->calls.stack.empty() && cost_of_fences(*tls.top) == 0)
      add_agent_time(*tls.top, g_costs.slow_inside);
    return g_clock.now();
  }

  explicit operator bool() const { return thread_ != nullptr; }
  ThreadContext* operator->() const { return thread_; }
  ThreadContext& operator*() const { return *thread_; }

 private:
  ThreadContext* thread_;
};

// For any other work within a call: its time and its counts are the agent's, not the call's.
class AgentWork {
 public:
  enum Purpose : uint8_t { kOther, kHeap };

  [[gnu::always_inline]] explicit AgentWork(Purpose purpose = kOther)
      : purpose_(purpose), entered_(try_enter_agent()), thread_(entered_ ? current_thread() : nullptr) {
    if (thread_ == nullptr || thread_->calls.stack.empty()) return;
    finish_earlier_work();
    // Half a call's cost stands for the two readings of the clock, and the way in and out.
    began_ = g_clock.now() - (tls.mode < kAlwaysSlow ? g_costs.timed / 2 / format::kOverheadPerTick : 0);
    if (g_settings.counter_count > 0) charge_counts(thread_->calls);
  }
  AgentWork(const AgentWork&) = delete;
  AgentWork& operator=(const AgentWork&) = delete;
  [[gnu::always_inline]] ~AgentWork() {
    if (thread_ != nullptr && began_ != 0) {
      if (g_settings.counter_count > 0) thread_->calls.counters.resume_counts();
      const format::Ticks spent = charge_agent_time(thread_->calls, began_);
      if (purpose_ == kHeap) thread_->record->cpu.in_heap_hooks += spent;
    }
    if (entered_) leave_agent();
  }

  explicit operator bool() const { return thread_ != nullptr; }
  ThreadContext* operator->() const { return thread_; }

 private:
  Purpose purpose_;
  bool entered_;
  ThreadContext* thread_;
  format::Ticks began_ = 0;
};

}  // namespace hperf::agent
