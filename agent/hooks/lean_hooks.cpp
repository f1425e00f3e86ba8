#include "agent/hooks/lean_hooks.h"

#include <cerrno>
#include <utility>

#include "agent/calls/charges.h"
#include "agent/calls/leaving.h"

namespace hperf::agent {
namespace {

using format::Ticks;

constexpr uint64_t kSlowCallMicroseconds = 50;
constexpr uint64_t kWarmingMicroseconds = 250;
constexpr uint64_t kMicrosecondsBetweenProbations = 10'000;

bool has_changed_since(const ShadowFrame& frame, uint32_t generation) {
  const FunctionHistory* history = find_history(format::address_of(function_in(frame).address));
  return history != nullptr && load_relaxed(history->changed_in) > generation;
}

// Being pre-empted does not make a function slow, and nor does finding the caches cold afterwards.
void review_slow_call(ThreadContext& thread, FunctionHistory& history, Ticks start, Ticks time) {
  if (!system_calls_forbidden()) thread.accounts.add_event(thread.accounts.read(), 0);
  const Ticks preempted = thread.accounts.preempted_since(start);
  const Ticks own_time =
      time - std::min(time, preempted + std::min(preempted, g_clock.ticks_in_microseconds(kWarmingMicroseconds)));
  if (own_time >= g_clock.ticks_in_microseconds(kSlowCallMicroseconds)) note_slow_call(history, own_time);
}

// What is left even if the callees' hooks cost three times what they did in the calibration.
Ticks least_time(const ShadowFrame& frame, Ticks now) {
  const Ticks duration = std::max(now, frame.start()) - frame.start();
  return std::max<int64_t>(corrected_time(duration, 3 * frame.overhead), 0) / format::kOverheadPerTick;
}

bool is_within_own_call(const ShadowFrame& frame) {
  constexpr int kLongestCycle = 16;
  const ShadowFrame* caller = &frame - 1;
  for (int looked = 0; caller != tls.context->calls.stack.bottom() && looked < kLongestCycle; ++looked, --caller) {
    if (&function_in(*caller) == &function_in(frame)) return true;
  }
  return false;
}

struct Review {
  FunctionHistory* history = nullptr;
  uint64_t calls = 0;  // that this one stands for
  Ticks start = 0;
  Ticks time = 0;
  uintptr_t site = 0;
  bool is_slow = false;
};

// Not for calibration, whose context has no record.
Review review_top(Ticks now) {
  const ShadowFrame& frame = *tls.top;
  if (!load_relaxed(g_unhooking.is_possible) || tls.context->record == nullptr ||
      frame.has(kScopeFrame | kPendingFrame | kIgnoredFrame | kInheritedFrame))
    return {};
  const format::Node& node = frame.counting_node();
  Review review{.start = frame.start(), .site = frame.hook_site()};
  const bool is_excluded = (node.flags & format::kExcluded) != 0;
  if (is_excluded) {
    review.calls = review.start == format::kOpenUntimed ? 1 : format::ExitRule::kLongGap;
  } else if (g_settings.timing == format::Timing::kLean) {
    review.time = least_time(frame, now);
    review.is_slow = review.time >= g_clock.ticks_in_microseconds(kSlowCallMicroseconds);
    review.calls = node.calls % kCallsBetweenReviews == 0 ? kCallsBetweenReviews : 0;
  }
  if (review.calls == 0 && !review.is_slow) return {};
  review.history = history_of(function_in(frame));
  const bool matters = review.history != nullptr && review.history->state != FunctionHistory::State::kKept &&
                       review.history->is_filtered_out == is_excluded;
  if (!matters) return {};
  if (!is_excluded && is_within_own_call(frame)) review.history->calls_itself = true;
  return review;
}

// After the call has been closed, since this may take milliseconds.
void act_on(const Review& review, ThreadContext& thread, Ticks now) {
  if (review.history != nullptr) {
    const Ticks began = g_clock.now();
    const int saved_errno = errno;
    if (review.is_slow) review_slow_call(thread, *review.history, review.start, review.time);
    note_calls(*review.history, review.calls,
               std::min(review.time, g_clock.ticks_in_microseconds(kSlowCallMicroseconds)), review.site, now);
    errno = saved_errno;
    charge_agent_time(thread.calls, began);
  }
  follow_patches(thread);
}

}  // namespace

void abandon_unhooked_calls(ThreadContext& thread) {
  const uint32_t generation = load_acquire(g_unhooking.generation);
  if (const uint32_t seen = std::exchange(thread.patches_seen, generation); seen != generation) {
    // Such calls are tiny, so they lie near the top.
    ShadowFrame* frame = tls.top;
    for (int looked = 0; frame != thread.calls.stack.bottom() && looked < ShadowStack::kLongestSearch;
         ++looked, --frame) {
      if (!has_changed_since(*frame, seen)) continue;
      make_slow(*frame);
      frame->flags |= kUnhookedFrame;
      if (frame != tls.top) make_slow(frame[1]);
    }
  }
  while (tls.top->has(kUnhookedFrame)) drop_top(thread.calls, g_clock.now());
}

// Some go on to review_and_leave_call, since their code may be yet to be disassembled.
bool can_ignore_exit(ThreadContext& thread, uintptr_t function) {
  if (thread.patches_seen != load_relaxed(g_unhooking.generation)) return false;
  const FunctionHistory* history = find_history(function);
  return history != nullptr && load_relaxed(history->state) == FunctionHistory::State::kUnhooked &&
         (thread.calls.stack.empty() || !is_call_of(*tls.top, function)) &&
         ++thread.stray_exits % kCallsBetweenReviews != 0;
}

void review_and_leave_top(ThreadContext& thread, Ticks now) {
  const Review review = review_top(now);
  leave_top(thread.calls, now);
  act_on(review, thread, now);
}

void review_and_leave_call(ThreadContext& thread, const HookCall& call, Ticks now) {
  const bool is_on_top = !thread.calls.stack.empty() && is_call_of(*tls.top, call.function);
  Review review = is_on_top ? review_top(now) : Review{};
  FunctionHistory* history = is_on_top ? nullptr : find_history(call.function);
  if (history != nullptr && history->changed_in != 0) {  // its enter hook was off
    if (history->state == FunctionHistory::State::kUnhooked)
      review = {
          .history = history, .calls = kCallsBetweenReviews, .site = call.is_tail_call() ? call.function : call.site};
  } else {
    leave_call(thread.calls, call, now);
  }
  act_on(review, thread, now);
}

void reconsider_unhooked(format::Ref stack, Ticks now) {
  static Ticks next_time;
  if (load_relaxed(g_unhooking.generation) == 0 || !load_relaxed(g_unhooking.is_possible) ||
      g_settings.timing != format::Timing::kLean || now < load_relaxed(next_time))
    return;
  store_relaxed(next_time, now + g_clock.ticks_in_microseconds(kMicrosecondsBetweenProbations));

  // Each frame of the stack has the same chance.
  uint64_t random = mix(0, now), count = 0;
  uintptr_t chosen = 0;
  for (format::Ref ref = stack; ref != 0; ref = record_at<format::StackFrame>(ref)->caller) {
    random = mix(random, ref);
    if (random % ++count == 0) chosen = format::address_of(record_at<format::StackFrame>(ref)->address);
  }
  const FrameRule rule = g_rules.rule_at(chosen, Patience::kMicroseconds);
  if (rule.can_step()) put_on_probation(chosen - 1 - rule.function_offset, chosen, mix(random, 0));
}

}  // namespace hperf::agent
