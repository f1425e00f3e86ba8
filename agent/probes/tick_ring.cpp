#include "agent/probes/tick_ring.h"

#include <algorithm>
#include <utility>

#include "agent/platform/clock.h"
#include "agent/recording/recording.h"

namespace hperf::agent {
namespace {

uint64_t wall_ns() { return read_clock_ns(CLOCK_MONOTONIC) + header().wall_offset_ns; }

}  // namespace

// In a forked child the lock's holder is gone, and the totals were the parent's.
BriefLock& TickRing::own_lock() {
  const uint32_t pid = load_acquire(pid_);
  if (pid != header().pid && atomic_replace(pid_, pid, header().pid) && pid != 0) {
    totals_ = {};
    lock_ = {};
  }
  return lock_;
}

hperf_tick TickRing::start(const char* tag) {
  const Locked locked(own_lock());
  if (locked && slots_ == nullptr) slots_ = allocate_array<hperf_tick_record>(HPERF_TICK_CAPACITY);
  if (!locked || slots_ == nullptr) return 0;
  hperf_tick_record& slot = slot_of(++newest_);
  if (slot.end_ns != 0) store_relaxed(ended_, ended_ - 1);
  slot = {tag, 0, 0, newest_};
  slot.start_ns = wall_ns();  // after the page's first fault
  return newest_;
}

bool TickRing::end(hperf_tick tick) {
  const uint64_t now = wall_ns();
  const Locked locked(own_lock());
  if (!locked || slots_ == nullptr || tick == 0) return false;
  hperf_tick_record& slot = slot_of(tick);
  if (slot.sequence != tick || slot.end_ns != 0) return false;
  slot.end_ns = std::max(now, slot.start_ns);
  store_relaxed(ended_, ended_ + 1);
  add_to_totals(slot);
  return true;
}

size_t TickRing::drain(std::span<hperf_tick_record> records) {
  const Locked locked(own_lock());
  if (!locked) return 0;
  drained_up_to_ = std::max(drained_up_to_, newest_ - std::min<uint64_t>(newest_, HPERF_TICK_CAPACITY));
  size_t count = 0;
  for (uint64_t sequence = drained_up_to_ + 1; sequence <= newest_ && count < std::min(records.size(), ended_);
       ++sequence) {
    hperf_tick_record& slot = slot_of(sequence);
    if (slot.end_ns != 0) records[count++] = std::exchange(slot, {});
    if (slot.sequence == 0 && sequence == drained_up_to_ + 1) drained_up_to_ = sequence;
  }
  store_relaxed(ended_, ended_ - count);
  return count;
}

void TickRing::add_to_totals(const hperf_tick_record& record) {
  const std::string_view tag = record.tag != nullptr ? record.tag : "";
  format::TickTotals* totals = totals_.find(hash_text(tag));
  if (totals == nullptr) {
    const Locked locked(g_process_records.lock);
    if (!locked) return;
    const auto added = g_process_records.arena.place<format::TickTotals>();
    if (!added || (added->tag = g_process_records.arena.place_text(tag)) == 0 ||
        !totals_.put(hash_text(tag), added.record))
      return;
    added->min_ns = UINT64_MAX;
    added.publish(header().ticks);
    totals = added.record;
  }
  const uint64_t duration = record.end_ns - record.start_ns;
  totals->min_ns = std::min(totals->min_ns, duration);
  totals->max_ns = std::max(totals->max_ns, duration);
  totals->total_ns += duration;
  ++totals->count;
}

}  // namespace hperf::agent
