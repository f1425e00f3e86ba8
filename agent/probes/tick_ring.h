// The process's newest ticks. A handle is the tick's sequence number, which also picks its slot.
#pragma once

#include <span>

#include "agent/base/brief_lock.h"
#include "agent/base/id_map.h"
#include "agent/format/recording.h"
#include "agent/probes/probe_types.h"

namespace hperf::agent {

class TickRing {
 public:
  hperf_tick start(const char* tag);
  bool end(hperf_tick tick);
  size_t count() const { return load_relaxed(ended_); }
  size_t drain(std::span<hperf_tick_record> records);

 private:
  hperf_tick_record& slot_of(uint64_t sequence) { return slots_[sequence % HPERF_TICK_CAPACITY]; }
  BriefLock& own_lock();
  void add_to_totals(const hperf_tick_record& record);

  BriefLock lock_;
  hperf_tick_record* slots_ = nullptr;  // a drained slot has sequence 0, and an open one end_ns 0
  uint64_t newest_ = 0;
  uint64_t drained_up_to_ = 0;
  size_t ended_ = 0;
  uint32_t pid_ = 0;
  IdMap<format::TickTotals*> totals_;
};

}  // namespace hperf::agent
