// The slow paths of the function hooks.
#include "agent/calls/usual_path.h"
#include "agent/hooks/calibration.h"
#include "agent/hooks/visit.h"
#include "agent/process/image.h"

namespace hperf {
namespace {

constexpr uint64_t kMissesThatEndALoop = 32;

// The node of a path that has been entered before, if nothing else about the call needs a closer look.
[[gnu::always_inline]] inline format::Node* known_node(CallStack& calls, const Call& call, uint64_t key) {
  format::Node* node = calls.tree().keyed_child(tls.top->node, call, key);
  const bool fits = node != nullptr && call.sp + node->reach < tls.top->limit;
  return fits && calls.takes_guesses() ? node : nullptr;
}

// Not inlined, so that a first call leaves the agent by the same instructions as any other, and counts the same.
[[gnu::noinline]] void enter_any_path(ThreadContext& thread, const Call& call) {
  const uint64_t key = call.function ^ g_salt.value;
  if (format::Node* node = known_node(thread.calls, call, key)) {
    return thread.calls.enter_known(*node, key, call.sp + node->reach, call.call_site);
  }
  const format::Ticks began = g_clock.now();
  // With an allocator of its own, the program's code may be running inside the loader.
  if (g_image.sees_allocator) prepare_unwinder();
  calibrate_once();
  const FrameRule rule = g_rules.rule_at(call.site);
  const uintptr_t base = thread.walker.base_of_caller(call.site, call.sp, rule);
  constexpr uintptr_t kSmallestFrame = 16;
  thread.calls.enter(call,
                     {.base = base != 0 ? base : call.sp + kSmallestFrame,
                      .module_id = rule.module_id,
                      .is_function_itself = call.site - 1 - rule.function_offset == call.function},
                     began);
}

[[gnu::noinline]] void enter_slowly(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp) {
  hold_cancellation();
  const CallVisit thread;
  if (thread) enter_any_path(*thread, {function, call_site, site, sp});
}

// An IFUNC resolver of another library may run before the loader has relocated this one.
bool is_relocated() {
  static const void* volatile self = const_cast<const void**>(&self);
  return self == &self;
}

// The handler of glibc's cancellation signal never returns, so that signal stays blocked, and the gate busy.
bool was_cancelled_in_hook() {
  constexpr int kCancellationSignal = 32;
  return tls.context != nullptr && !is_sealed() &&
         (change_signal_mask(SIG_BLOCK, 0) & (signal_bit(kCancellationSignal) | signal_bit(kCancellationSignal + 1))) ==
             signal_bit(kCancellationSignal);
}

bool enter_agent() { return try_close_gate() || was_cancelled_in_hook(); }

[[gnu::noinline]] void enter_without_usual_path(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp) {
  if (!is_relocated()) return;
  if (enter_agent()) return enter_slowly(function, call_site, site, sp);
  if (tls.context != nullptr && g_salt.value != 0 && !tls.in_allocator) atomic_add(header().lost_calls, 1);
}

[[gnu::noinline]] void exit_without_usual_path(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp) {
  if (is_relocated() && enter_agent()) exit_unmatched(function, call_site, site, sp);
}

}  // namespace

template <Gate kGate>
void enter_unguessed(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp) {
  const uint64_t key = function ^ g_salt.value;
  format::Node* node = known_node(tls.context->calls, {function, call_site, site, sp}, key);
  if (node == nullptr || (kGate == kWatched && *tls.switches != tls.switches_seen)) [[unlikely]] {
    return enter_slowly(function, call_site, site, sp);
  }
  // A loop's last turn should not spoil the guess for its next first ones.
  format::Node*& guess = *tls.top->guess;
  if (&guess != &guess->next_sibling || node->calls % kMissesThatEndALoop == 0) guess = node;
  begin_call<kGate>(tls.top, *node, key, sp + node->reach, call_site);
  open_gate(kGate);
}

template void enter_unguessed<kExact>(uintptr_t, uintptr_t, uintptr_t, uintptr_t);
template void enter_unguessed<kSelective>(uintptr_t, uintptr_t, uintptr_t, uintptr_t);
template void enter_unguessed<kWatched>(uintptr_t, uintptr_t, uintptr_t, uintptr_t);

void enter_unusual(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp) {
  if (tls.gate == kWatched) return enter_through<kWatched>(function, call_site, site, sp);
  enter_without_usual_path(function, call_site, site, sp);
}

void exit_unmatched(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp) {
  hold_cancellation();
  const CallVisit thread;
  if (thread) thread->calls.leave({function, call_site, site, sp}, g_clock.now());
}

void exit_notable(format::Ticks duration) {
  hold_cancellation();
  CallStack& calls = tls.context->calls;
  format::Ticks now = tls.top->node->start + duration;
  if (g_settings.cpu_time && calls.charge_waiting(now)) now = g_clock.now();
  calls.leave_top(now);
  open_gate(tls.gate & ~kBusy);
}

void exit_unusual(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp) {
  if (tls.gate == kWatched) return exit_through<kWatched>(function, call_site, site, sp);
  exit_without_usual_path(function, call_site, site, sp);
}

}  // namespace hperf
