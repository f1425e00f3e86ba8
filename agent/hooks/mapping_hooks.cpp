#include "agent/hooks/mapping_hooks.h"

#include "agent/heap/mapping_table.h"
#include "agent/heap/resident_size.h"
#include "agent/hooks/heap_hooks.h"
#include "agent/hooks/slow_path.h"

namespace hperf::agent {

// An allocator may be starting, or hold its locks. So its calls neither start the image nor attach a thread, and they
// are entered even when the agent has called it. libunwind's own are not.
MappingChange::MappingChange(const Registers& caller, bool by_allocator, AddressRange leaving)
    : caller_(caller),
      is_watched_(watches_heap() && (by_allocator || !is_inside_agent())),
      by_allocator_(by_allocator) {
  if (!is_watched_) return;
  serial_before_ = g_mappings.newest_serial();
  if (by_allocator || leaving.size == 0) return;
  const AgentWork thread;
  if (!thread || !g_image.records_heap) return;
  was_reserved_ = g_mappings.first_within({leaving.start, 1}, MappingUse::kReserved).has_value();
  if (is_enabled()) read_resident_size(g_clock.now(), load_relaxed(header().heap.live_bytes), leaving.size);
}

void MappingChange::mapped(AddressRange range, bool is_accessible) const {
  add(range, is_accessible ? MappingUse::kProgram : MappingUse::kReserved);
}

void MappingChange::unmapped(AddressRange range) const {
  if (!is_watched_) return;
  const InsideAgent inside;
  g_mappings.remove(range, serial_before_);
}

void MappingChange::remapped(AddressRange from, AddressRange to) const {
  unmapped(from);
  mapped(to, !was_reserved_);
}

void MappingChange::made_accessible(AddressRange range) const {
  while (is_watched_ && !by_allocator_ && range.size != 0) {
    std::optional<Mapping> reserved;
    {
      const InsideAgent inside;
      reserved = g_mappings.first_within(range, MappingUse::kReserved);
    }
    if (!reserved) return;
    mapped(reserved->range);
    range = range_between(reserved->range.end(), range.end());
  }
}

void MappingChange::add(AddressRange range, MappingUse use) const {
  if (!is_watched_ || range.size == 0) return;
  if (!by_allocator_ && use == MappingUse::kProgram && is_enabled()) {
    if (const AgentWork thread; thread && g_image.records_heap) return thread->heap.add_mapping(range, caller_);
  }
  const InsideAgent inside;
  g_mappings.add(range, by_allocator_ ? MappingUse::kAllocator : use, 0);
}

}  // namespace hperf::agent
