#include "agent/waits/thread_waits.h"

#include <utility>

#include "agent/recording/recording_clock.h"
#include "agent/waits/held_locks.h"
#include "agent/waits/releases.h"

namespace hperf::agent {
namespace {

using format::OpenWait;
using format::Ref;
using format::Ticks;
using format::WaitKind;

// A call that is quicker has not slept.
constexpr uint64_t kShortestWaitMicroseconds = 2;

uintptr_t address(const void* object) { return reinterpret_cast<uintptr_t>(object); }

// For a call that may have kept the kernel busy instead.
bool has_slept(const CpuAccounts::Stretch& stretch) {
  constexpr uint64_t kLongestPreemptionMicroseconds = 20'000;
  const uint64_t least = stretch.was_preempted ? kLongestPreemptionMicroseconds : kShortestCheckedMicroseconds;
  return stretch.has_blocked || (stretch.may_have_blocked && stretch.off_cpu >= g_clock.ticks_in_microseconds(least));
}

}  // namespace

void ThreadWaits::start(Arena& arena, format::Thread& thread, const Sources& sources) {
  arena_ = &arena;
  thread_ = &thread;
  capture_ = &sources.capture;
  stacks_ = &sources.stacks;
  accounts_ = &sources.accounts;
  events_ = &sources.events;
  places_.start(sources.capture);
  release();
}

void ThreadWaits::release() {
  cache_.clear();
  records_.clear();
  objects_.clear();
  places_.clear();
}

Ref ThreadWaits::stack_of(const Registers& caller) {
  return capture_->find(cache_, caller, [this](const CapturedStack& stack) { return stacks_->add(stack); });
}

void ThreadWaits::begin(const BlockingCall& call, const Registers& caller) {
  if (call.released != nullptr && may_have_waiters(address(call.released))) note_release(call.released, caller);
  resume({.kind = call.kind,
          .stack = stack_of(caller),
          .object = call.object != nullptr ? objects_.at_address(address(call.object)) : 0,
          .descriptor = call.descriptor,
          .address = address(call.object),
          .released = address(call.released),
          .is_endless = !call.has_time_limit,
          .sp = caller.sp});
}

void ThreadWaits::resume(const OpenWait& wait) {
  OpenWait& open = thread_->waiting.open;
  // A library below the wrapper has switched to another fiber.
  if (std::exchange(open.start, 0) != 0 && open.address != 0) remove_waiter(open.address);
  compiler_barrier();
  open = wait;
  const Ticks now = g_clock.now();
  if (open.address != 0) add_waiter(open.address, now);
  store_release(open.start, now);
}

Ref ThreadWaits::end(WaitOutcome outcome, const Registers* caller, Ticks now) {
  OpenWait open = thread_->waiting.open;
  return open.start != 0 && finish(open, outcome, caller, now) != 0 ? open.stack : 0;
}

OpenWait ThreadWaits::suspend(const Registers& interrupted, Ticks now) {
  OpenWait open = thread_->waiting.open;
  open.earlier += finish(open, WaitOutcome::kGivenUp, &interrupted, now);
  open.start = 0;
  return open;
}

// Returns how long it counts for.
Ticks ThreadWaits::finish(OpenWait& open, WaitOutcome outcome, const Registers* caller, Ticks now) {
  store_release(thread_->waiting.open.start, 0);
  open.start = std::max(open.start, last_resumption());
  format::WaitEvent event{.start = open.start, .duration = std::max(now, open.start) - open.start};
  CpuAccounts::Stretch stretch{};
  const bool counts = outcome != WaitOutcome::kRefused && is_enabled() && !system_calls_forbidden();
  const Ticks blocked = counts ? time_blocked(open, event.duration, stretch) : 0;
  if (blocked != 0 && open.stack == 0 && caller != nullptr) open.stack = stack_of(*caller);
  if (blocked != 0 && open.descriptor >= 0) open.object = objects_.of_descriptor(open.descriptor);
  if (format::Wait* wait = blocked != 0 ? wait_for(open) : nullptr) {
    wait->count += open.earlier == 0;
    wait->total += blocked;
    wait->max = std::max(wait->max, open.earlier + blocked);
    if (open.address != 0 && (outcome == WaitOutcome::kGranted || open.kind == WaitKind::kLock))
      blame(*wait, open, event);
    event.wait = ref_of(wait);
    event.duration = blocked;
    events_->add_wait(event, blocked, 0);
  }
  if (stretch.end != 0) accounts_->add_event(stretch, blocked);
  if (open.address != 0) remove_waiter(open.address);
  return blocked;
}

Ticks ThreadWaits::time_blocked(const OpenWait& open, Ticks duration, CpuAccounts::Stretch& stretch) {
  const bool may_be_busy = open.kind == WaitKind::kIo || open.kind == WaitKind::kJoin;
  if (duration >= g_clock.ticks_in_microseconds(kShortestCheckedMicroseconds)) {
    stretch = accounts_->read();
    if (!may_be_busy) return stretch.may_have_blocked ? duration : 0;
    // The kernel's own work around a wait is part of it.
    const Ticks slack = g_clock.ticks_in_microseconds(kShortestCheckedMicroseconds);
    return has_slept(stretch) ? std::min(duration, stretch.off_cpu + slack) : 0;
  }
  if (may_be_busy || duration < g_clock.ticks_in_microseconds(kShortestWaitMicroseconds)) return 0;
  accounts_->note_wait(duration);
  return duration;
}

format::Wait* ThreadWaits::wait_for(const OpenWait& open) {
  if (open.stack == 0) return nullptr;
  const uint64_t id = mix(mix(mix(1, open.stack), open.object), static_cast<uint64_t>(open.kind));
  if (const Ref known = records_.find(id)) return record_at<format::Wait>(known);
  const auto wait = arena_->place<format::Wait>();
  if (!wait || !records_.put(id, wait.ref)) return nullptr;
  wait->stack = open.stack;
  wait->object = open.object;
  wait->kind = open.kind;
  wait.publish(thread_->waiting.waits);
  return wait.record;
}

// The holds share the whole wait, with the time that it took to wake. A condition's last signal has all of it.
void ThreadWaits::blame(format::Wait& wait, const OpenWait& open, format::WaitEvent& event) {
  Hold room[kHoldsPerSlot];
  std::span<Hold> holds = holds_since(open.address, open.start, room);
  if (holds.empty()) return;
  if (open.kind != WaitKind::kLock) holds = holds.last(1);
  const auto length = [](const Hold& hold) { return hold.end - hold.start + 1; };
  Ticks known = 0;
  for (const Hold& hold : holds) known += length(hold);
  for (const Hold& hold : holds)
    add_cause(wait, hold.place, holds.size() == 1 ? event.duration : scale(event.duration, length(hold), known));
  const Hold& chief = *std::ranges::max_element(holds, {}, length);
  event.cause = chief.place;
  event.cause_tid = chief.tid;
}

void ThreadWaits::add_cause(format::Wait& wait, Ref place, Ticks time) {
  const uint64_t id = mix(mix(2, reinterpret_cast<uintptr_t>(&wait)), place);
  Ref ref = records_.find(id);
  if (ref == 0) {
    const auto cause = arena_->place<format::WaitCause>();
    if (!cause || !records_.put(id, ref = cause.ref)) return;
    cause->place = place;
    cause.publish(wait.causes);
  }
  record_at<format::WaitCause>(ref)->total += time;
}

void ThreadWaits::note_release(const void* object, const Registers& caller) {
  if (const Ref place = places_.find(caller, find_held(thread_->waiting, address(object))))
    add_release(address(object), place, thread_->tid, g_clock.now());
}

}  // namespace hperf::agent
