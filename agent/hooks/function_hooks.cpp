// The slow paths of the function hooks.
#include "agent/calls/usual_path.h"
#include "agent/hooks/calibration.h"
#include "agent/hooks/visit.h"
#include "agent/process/image.h"

namespace hperf {
namespace {

[[gnu::always_inline]] inline bool enter_known_path(CallStack& calls, const Call& call) {
  if (!calls.takes_guesses()) return false;
  format::Node* node = calls.tree().find(node_id(tls.top->node, call.function, call.site));
  const uint64_t key = call.function ^ g_salt.value;
  if (node == nullptr || node->key != node_key(key, call.site) || call.sp + node->reach >= tls.top->limit) return false;
  calls.enter_known(*node, key, call.sp + node->reach, call.call_site);
  return true;
}

// Not inlined, so that a first call leaves the agent by the same instructions as any other, and counts the same.
[[gnu::noinline]] void enter_any_path(ThreadContext& thread, const Call& call) {
  if (enter_known_path(thread.calls, call)) return;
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

[[gnu::noinline]] void enter_slowly(Call call) {
  hold_cancellation();
  const CallVisit thread;
  if (thread) enter_any_path(*thread, call);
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

}  // namespace

void enter_unguessed(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp) {
  const Call call{function, call_site, site, sp};
  const uint8_t gate = tls.gate & ~kBusy;
  const bool switched = gate == kWatched && (g_salt.value == 0 || *tls.switches != tls.switches_seen);
  if (!switched && enter_known_path(tls.context->calls, call)) return open_gate(gate);
  enter_slowly(call);
}

void enter_unusual(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp) {
  if (!is_relocated()) return;
  if (enter_agent()) return enter_slowly({function, call_site, site, sp});
  if (tls.context != nullptr && g_salt.value != 0 && !tls.in_allocator) atomic_add(header().lost_calls, 1);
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
  if (is_relocated() && enter_agent()) exit_unmatched(function, call_site, site, sp);
}

}  // namespace hperf
