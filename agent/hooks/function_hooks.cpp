// The slow paths of the function hooks.
#include "agent/calls/entering.h"
#include "agent/calls/fast_path.h"
#include "agent/calls/leaving.h"
#include "agent/calls/pending_calls.h"
#include "agent/hooks/calibration.h"
#include "agent/hooks/slow_path.h"
#include "agent/process/image.h"

namespace hperf::agent {
namespace {

constexpr uint64_t kMissesThatEndALoop = 32;

// The node of a path that has been entered before, if nothing else about the call needs a closer look.
[[gnu::always_inline]] inline format::Node* known_node(ThreadCalls& calls, const HookCall& call, uint64_t key) {
  format::Node* node = calls.tree.keyed_child(tls.top->node, call, key);
  const bool fits = node != nullptr && call.sp + node->frame_size < tls.top->limit;
  return fits && calls.stack.takes_predictions() ? node : nullptr;
}

// Not inlined, so that a first call leaves the agent by the same instructions as any other, and counts the same.
[[gnu::noinline]] void enter_any_path(ThreadContext& thread, const HookCall& call) {
  const uint64_t key = frame_key(call.function);
  if (format::Node* node = known_node(thread.calls, call, node_key(key, call.site))) {
    return enter_known_call(thread.calls, *node, key, call.sp + node->frame_size, call.call_site);
  }
  const format::Ticks began = g_clock.now();
  if (format::Node* leaf = known_node(thread.calls, call, folded_node_key(key, call.site)))
    return enter_known_folded_call(thread.calls, *leaf, call, began);
  // With an allocator of its own, the program's code may be running inside the loader.
  if (g_image.sees_allocator) prepare_unwinder();
  calibrate_once();
  const FrameRule rule = g_rules.rule_at(call.site);
  const uintptr_t base = thread.walker.base_of_caller(call.site, call.sp, rule);
  constexpr uintptr_t kSmallestFrame = 16;
  enter_call(thread.calls, call,
             {.base = base != 0 ? base : call.sp + kSmallestFrame,
              .module_id = rule.module_id,
              .is_function_itself = call.site - 1 - rule.function_offset == call.function},
             began);
}

[[gnu::noinline]] void enter_slowly(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp) {
  hold_cancellation();
  const SlowHook thread;
  if (thread) enter_any_path(*thread, {function, call_site, site, sp});
}

// An IFUNC resolver of another library may run before the loader has relocated this one.
bool is_relocated() {
  static const void* volatile self = const_cast<const void**>(&self);
  return self == &self;
}

// The handler of glibc's cancellation signal never returns, so that signal stays blocked, and the thread inside the
// agent.
bool was_cancelled_in_hook() {
  constexpr int kCancellationSignal = 32;
  return tls.context != nullptr && !system_calls_forbidden() &&
         (change_signal_mask(SIG_BLOCK, 0) & (signal_bit(kCancellationSignal) | signal_bit(kCancellationSignal + 1))) ==
             signal_bit(kCancellationSignal);
}

bool may_record() { return try_enter_agent() || was_cancelled_in_hook(); }

// While recording is switched off, calls are only pushed, so that their paths are right afterwards.
[[gnu::noinline]] void enter_while_disabled(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp) {
  if (!push_known_pending(tls.context->calls, {function, call_site, site, sp}))
    return enter_slowly(function, call_site, site, sp);
  leave_agent();
}

[[gnu::noinline]] void exit_slowly(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp) {
  hold_cancellation();
  const SlowHook thread;
  if (!thread) return;
  const HookCall call{function, call_site, site, sp};
  const format::Ticks now = thread.end_of_call();
  is_unhooking() ? review_and_leave_call(*thread, call, now) : leave_call(thread->calls, call, now);
}

[[gnu::noinline]] void exit_unless_stray(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp) {
  if (!can_ignore_exit(*tls.context, function)) return exit_slowly(function, call_site, site, sp);
  leave_agent();
}

}  // namespace

[[gnu::noinline]] void enter_without_fast_path(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp) {
  if (!is_relocated()) return;
  if (may_record()) return enter_slowly(function, call_site, site, sp);
  if (tls.context != nullptr && g_epoch.value != 0 && !tls.in_allocator) atomic_add(header().lost_calls, 1);
}

[[gnu::noinline]] void exit_without_fast_path(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp) {
  if (is_relocated() && may_record()) exit_slowly(function, call_site, site, sp);
}

template <HookMode kMode>
void enter_unpredicted(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp) {
  if (kMode != kWatchesSwitches && load_relaxed(g_suspensions.disabled) != 0) [[unlikely]]
    return enter_while_disabled(function, call_site, site, sp);
  const uint64_t key = frame_key(function, pause_switches());
  format::Node* node = known_node(tls.context->calls, {function, call_site, site, sp}, node_key(key, site));
  if (node == nullptr || (kMode == kWatchesSwitches && *tls.switches != tls.switches_seen)) [[unlikely]] {
    return enter_slowly(function, call_site, site, sp);
  }
  // A loop's last turn should not spoil the prediction for its next first ones.
  format::Node*& predicted = *tls.top->prediction;
  if (&predicted != &predicted->next_sibling || node->calls % kMissesThatEndALoop == 0) predicted = node;
  begin_call<kMode>(tls.top, *node, key, sp + node->frame_size, call_site);
}

template void enter_unpredicted<kAllTimed>(uintptr_t, uintptr_t, uintptr_t, uintptr_t);
template void enter_unpredicted<kSomeUntimed>(uintptr_t, uintptr_t, uintptr_t, uintptr_t);
template void enter_unpredicted<kWatchesSwitches>(uintptr_t, uintptr_t, uintptr_t, uintptr_t);

void enter_unusual(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp) {
  if (tls.mode != kWatchesSwitches) return enter_without_fast_path(function, call_site, site, sp);
  if (!try_enter<kWatchesSwitches>({function, call_site, site, sp}, pause_switches()))
    enter_unpredicted<kWatchesSwitches>(function, call_site, site, sp);
}

void exit_unmatched(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp) {
  if (!pop_plain_pending(function, sp)) return exit_unless_stray(function, call_site, site, sp);
  leave_agent();
}

void exit_notable(format::Ticks duration) {
  hold_cancellation();
  ThreadCalls& calls = tls.context->calls;
  format::Ticks now = tls.top->node->start + duration;
  if (g_settings.cpu_time && charge_waiting(calls, now)) now = g_clock.now();
  is_unhooking() ? review_and_leave_top(*tls.context, now) : leave_top(calls, now);
  leave_agent();
}

void exit_unusual(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp) {
  if (tls.mode != kWatchesSwitches) return exit_without_fast_path(function, call_site, site, sp);
  if (!try_exit<kWatchesSwitches>(function, sp, pause_switches())) exit_unmatched(function, call_site, site, sp);
}

}  // namespace hperf::agent
