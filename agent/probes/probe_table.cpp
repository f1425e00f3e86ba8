// The agent's side of <hperf/probe.h>.
#include "agent/calls/fast_path.h"
#include "agent/calls/scopes.h"
#include "agent/hooks/calibration.h"
#include "agent/hooks/heap_hooks.h"
#include "agent/hooks/slow_path.h"
#include "agent/probes/tick_ring.h"
#include "agent/process/ending.h"

namespace hperf::agent {
namespace {

TickRing ticks;

std::string_view text_or_empty(const char* text) { return text != nullptr ? text : ""; }

void set_enabled(int enabled) {
  const AgentWork thread;
  if (!thread) return;
  if (enabled == 0) {
    calibrate_ahead();
    add_note(format::kWasDisabled);
  }
  store_release(g_suspensions.disabled, enabled == 0);
  start_new_epoch();
}

int is_active() {
  const AgentWork thread;
  return thread && is_enabled();
}

hperf_tick tick_start(const char* tag) {
  const AgentWork thread;
  return thread && is_enabled() ? ticks.start(tag) : 0;
}

int tick_end(hperf_tick tick) {
  const AgentWork thread;
  return thread && ticks.end(tick);
}

size_t tick_drain(hperf_tick_record* records, size_t room) {
  const AgentWork thread;
  return thread && records != nullptr ? ticks.drain({records, room}) : 0;
}

// Call inside the agent.
bool has_fast_path() {
  return tls.mode > kAllTimed && tls.mode < kWatchesSwitches && tls.pause_switches_seen == pause_switches();
}

void scope_enter(const char* name, const char* label) {
  if (is_paused() || !try_enter_agent()) return;
  const auto sp = reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa());
  const bool is_plain = name != nullptr && (label == nullptr || label[0] == '\0');
  if (is_plain && has_fast_path() && enter_known_scope(tls.context->calls, name, sp)) return leave_agent();
  const SlowHook thread;
  if (!thread) return;
  const format::Ticks began = g_clock.now();
  calibrate_once();
  enter_scope(thread->calls, text_or_empty(name), text_or_empty(label), sp, began);
}

void scope_leave(const char* name) {
  if (is_paused() || !try_enter_agent()) return;
  const auto sp = reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa());
  if (name != nullptr && has_fast_path() && is_plain_scope_on_top(tls.context->calls, name, sp)) {
    return tls.mode == (kAllTimed | kInside) ? end_timed_call<kAllTimed>(tls.top, *tls.top->node)
                                             : end_timed_call<kSomeUntimed>(tls.top, *tls.top->node);
  }
  const SlowHook thread;
  if (thread) leave_scope(thread->calls, text_or_empty(name), sp, thread.end_of_call());
}

void mem_alloc(const void* block, size_t size) {
  constexpr size_t kLargestBlock = size_t{1} << 46;
  if (block != nullptr && size <= kLargestBlock && watches_heap())
    note_allocation(block, size, caller_registers(), true);
}

void mem_free(const void* block) {
  if (block != nullptr && watches_heap()) note_free(block, true);
}

int write_report(const char* prefix) {
  const AgentWork thread;
  return thread && write_snapshot(prefix != nullptr && prefix[0] != '\0' ? prefix : "snapshot");
}

}  // namespace
}  // namespace hperf::agent

extern "C" [[gnu::visibility("default")]] const hperf_probes hperf_probe_table = {
    .size = sizeof(hperf_probes),
    .set_enabled = hperf::agent::set_enabled,
    .is_active = hperf::agent::is_active,
    .tick_start = hperf::agent::tick_start,
    .tick_end = hperf::agent::tick_end,
    .tick_count = [] { return hperf::agent::ticks.count(); },
    .tick_drain = hperf::agent::tick_drain,
    .scope_enter = hperf::agent::scope_enter,
    .scope_leave = hperf::agent::scope_leave,
    .mem_alloc = hperf::agent::mem_alloc,
    .mem_free = hperf::agent::mem_free,
    .write_report = hperf::agent::write_report,
};
