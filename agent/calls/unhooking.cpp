#include "agent/calls/unhooking.h"

#include <algorithm>
#include <utility>

#include "agent/calls/filter.h"
#include "agent/calls/hook_state.h"
#include "agent/patching/hook_sites.h"
#include "agent/recording/modules.h"
#include "agent/recording/recording.h"
#include "agent/recording/recording_clock.h"
#include "agent/settings/settings.h"

namespace hperf::agent {
namespace {

using format::Ticks;
using State = FunctionHistory::State;

using format::kHotCalls;
constexpr uint64_t kHotMicroseconds = 500'000;  // within which those calls must come
// A program with dozens of such functions has hundreds, and counting each that far would take most of a short run.
constexpr uint64_t kManyUnhooked = 32, kHotCallsAmongMany = 1024;
constexpr uint64_t kCallsOnProbation = 256;
// A function keeps its hooks while its slow calls have taken longer than those have. It does so for good once they are
// this far ahead, or after one long call. The outermost call of a recursion is the sum of many, so it may be longer.
constexpr uint64_t kUnforgivenMicroseconds = 10'000, kLongCallMicroseconds = 1000;

constexpr int kHistoryBits = 14;
constexpr size_t kHistoryProbes = 16;

constinit struct {
  BriefLock lock;
  bool is_disassembling;
  uint32_t unhooked_count;
  FunctionHistory* histories;
} patching{};

std::span<FunctionHistory> all_histories() {
  FunctionHistory* histories = load_acquire(patching.histories);
  return {histories, histories != nullptr ? (size_t{1} << kHistoryBits) + kHistoryProbes : 0};
}

// Its own, or else a free one.
FunctionHistory* history_slot(uintptr_t function) {
  if (all_histories().empty()) return nullptr;
  for (FunctionHistory& slot : all_histories().subspan(function * kOddFactor >> (64 - kHistoryBits), kHistoryProbes)) {
    if (const uintptr_t owner = load_acquire(slot.function); owner == function || owner == 0) return &slot;
  }
  return nullptr;
}

bool list_as_unhooked(const FunctionHistory& history) {
  if (history.is_filtered_out) return true;
  const Locked locked(g_process_records.lock);
  const auto record =
      locked ? g_process_records.arena.place<format::UnhookedFunction>() : Placed<format::UnhookedFunction>{};
  if (!record) return false;
  *record.record = {.address = history.address, .site = history.site};
  record.publish(header().unhooked_functions);
  return true;
}

void give_up_patching() {
  store_relaxed(g_unhooking.is_possible, false);
  if (g_settings.timing != format::Timing::kLean) return;
  store_relaxed(g_settings.timing, format::Timing::kFast);
  atomic_or(header().flags, format::kFastTiming);
  add_note(format::kPatchingRefused);
}

void change_state(FunctionHistory& history, State state) {
  store_relaxed(history.state, state);
  store_relaxed(history.changed_in, g_unhooking.generation + 1);
  store_release(g_unhooking.generation, history.changed_in);
}

// One thread at a time runs the collector, and the others go on meanwhile.
bool learn_sites_around(uintptr_t site) {
  if (const Locked locked(patching.lock); !locked || knows_sites_around(site)) return static_cast<bool>(locked);
  if (!atomic_replace(patching.is_disassembling, false, true)) return false;
  const auto sites = find_sites_around(site);
  if (const Locked locked(patching.lock); locked && sites) add_sites_around(site, *sites);
  if (!sites) give_up_patching();
  store_release(patching.is_disassembling, false);
  return sites.has_value();
}

void unhook(FunctionHistory& history, uintptr_t site) {
  if (!is_within_module(site)) return;
  if (const Locked locked(patching.lock); locked && !may_change_code(site)) return give_up_patching();
  if (!learn_sites_around(site)) return;
  const Locked locked(patching.lock);
  if (!locked || load_acquire(g_suspensions.unloading) != 0) return;
  // A hook that still comes may be one that cannot be switched off.
  const bool has_new_chunks = std::exchange(history.chunks_seen, known_chunks()) != known_chunks();
  if ((history.state == State::kUnhooked && !has_new_chunks) || !has_sites(history.function)) return;
  if (history.changed_in == 0 && !list_as_unhooked(history)) return;
  if (history.changed_in == 0) atomic_add(patching.unhooked_count, 1);
  change_state(history, State::kUnhooked);
  if (!set_hooks(history.function, false)) give_up_patching();
}

uint64_t calls_in_window(State state) {
  if (state == State::kOnProbation) return kCallsOnProbation;
  return load_relaxed(patching.unhooked_count) < kManyUnhooked ? kHotCalls : kHotCallsAmongMany;
}

}  // namespace

FunctionHistory* find_history(uintptr_t function) {
  FunctionHistory* slot = history_slot(function);
  return slot != nullptr && slot->function == function ? slot : nullptr;
}

FunctionHistory* history_of(const format::Function& function) {
  const uintptr_t address = format::address_of(function.address);
  if (FunctionHistory* known = find_history(address); known != nullptr && known->address == function.address)
    return known;
  const bool is_left_out = g_settings.has_patterns && is_filtered_out(function.address);
  const Locked locked(patching.lock);
  if (locked && patching.histories == nullptr)
    store_release(patching.histories, allocate_array<FunctionHistory>((size_t{1} << kHistoryBits) + kHistoryProbes));
  FunctionHistory* slot = locked ? history_slot(address) : nullptr;
  if (slot == nullptr || slot->address == function.address) return slot;
  // It may have been that of a library that had the address before.
  *slot = {.function = slot->function,
           .address = function.address,
           .site = function.site,
           .window_start = g_clock.now(),
           .is_filtered_out = is_left_out};
  store_release(slot->function, address);
  return slot;
}

void note_calls(FunctionHistory& history, uint64_t count, Ticks time, uintptr_t site, Ticks now) {
  const State state = load_relaxed(history.state);
  if (state == State::kKept) return;
  const uint64_t calls = history.calls += count;
  history.time += count * time;
  if (calls < calls_in_window(state)) return;

  const bool is_hot =
      state != State::kHooked || now - history.window_start < g_clock.ticks_in_microseconds(kHotMicroseconds);
  const bool is_tiny = history.time < calls * g_clock.ticks_in_microseconds(format::kTinyCallNs / 1000);
  history.slow_debt -= std::min<Ticks>(history.slow_debt, calls * g_costs.timed / format::kOverheadPerTick);
  history.calls = history.time = 0;
  history.window_start = now;
  if (is_hot && is_tiny && history.slow_debt == 0) unhook(history, site);
}

void note_slow_call(FunctionHistory& history, Ticks time) {
  history.slow_debt += time;
  const bool is_long = !history.calls_itself && time >= g_clock.ticks_in_microseconds(kLongCallMicroseconds);
  if (!is_long && history.slow_debt < g_clock.ticks_in_microseconds(kUnforgivenMicroseconds)) return;
  const Locked locked(patching.lock);
  if (!locked || load_acquire(g_suspensions.unloading) != 0) return;
  if (history.state != State::kUnhooked) return store_relaxed(history.state, State::kKept);
  change_state(history, State::kKept);
  set_hooks(history.function, true);
}

// The likeliest culprit was entered last before that address. The compiler may have moved code, so any other gets a
// turn too.
void put_on_probation(uintptr_t machine_function, uintptr_t return_address, uint64_t random) {
  const Locked locked(patching.lock, Patience::kMicroseconds);
  if (!locked || load_acquire(g_suspensions.unloading) != 0) return;
  const auto sites = sites_of_machine_function(machine_function);
  const size_t nearest =
      std::ranges::lower_bound(sites, return_address, {}, &format::HookSite::address) - sites.begin();
  for (size_t count = random % 2 == 0 ? nearest : random / 2 % (sites.size() + 1); count-- > 0;) {
    FunctionHistory* history = sites[count].is_enter != 0 ? find_history(function_at(sites[count])) : nullptr;
    if (history == nullptr || history->state != State::kUnhooked || history->is_filtered_out) continue;
    history->calls = history->time = 0;
    change_state(*history, State::kOnProbation);
    set_hooks(history->function, true);
    return;
  }
}

void finish_patching() { const Locked locked(patching.lock); }

void unhooking_after_fork(bool is_recording, bool modules_keep_their_ids) {
  patching.lock = {};
  patching.is_disassembling = false;
  if (!modules_keep_their_ids) forget_hook_sites();
  if (!is_recording || (g_unhooking.generation == 0 && modules_keep_their_ids)) return;
  for (FunctionHistory& history : all_histories()) {
    if (history.function == 0) continue;
    if (!modules_keep_their_ids) {
      history.address = locate(history.function);
      history.site = locate(format::address_of(history.site));
    }
    if (history.changed_in != 0) list_as_unhooked(history);
  }
}

}  // namespace hperf::agent
