#include "agent/heap/mapping_table.h"

#include "agent/calls/hook_state.h"
#include "agent/recording/recording.h"

namespace hperf::agent {
namespace {

void change_mapped_bytes(format::Ref ref, int64_t bytes) {
  format::Site& site = *record_at<format::Site>(ref);
  format::ProcessMemory& memory = header().memory;
  if (site.own.peak_seen != memory.mapped_peak_bytes)
    site.own = {site.own.bytes, site.own.bytes, memory.mapped_peak_bytes};
  site.own.bytes += bytes;
  if (bytes > 0) {
    ++site.allocs;
    site.alloc_bytes += bytes;
  }
  store_relaxed(memory.mapped_bytes, memory.mapped_bytes + bytes);
  atomic_raise(memory.mapped_peak_bytes, memory.mapped_bytes);
  store_release(site.foreign_frees, site.own.bytes == 0 ? site.allocs : 0);  // last: it may then be folded away
}

}  // namespace

void MappingTable::add(AddressRange range, MappingUse use, format::Ref site) {
  if (range.size == 0) return;
  const Locked locked(lock_);
  if (!locked) return note_gap();
  cut_out(range, UINT64_MAX);
  store_release(newest_serial_, newest_serial_ + 1);
  if (!tree_.insert({range, newest_serial_, site, use})) return note_gap();
  if (site != 0) change_mapped_bytes(site, static_cast<int64_t>(range.size));
}

void MappingTable::remove(AddressRange range, uint64_t up_to_serial) {
  if (range.size == 0) return;
  const Locked locked(lock_);
  locked ? cut_out(range, up_to_serial) : note_gap();
}

void MappingTable::cut_out(AddressRange range, uint64_t up_to_serial) {
  for (uintptr_t from = range.start; from < range.end();) {
    Mapping* const mapping = tree_.first_ending_after(from);
    if (mapping == nullptr || mapping->range.start >= range.end()) return;
    const Mapping whole = *mapping;
    from = whole.range.end();
    if (whole.serial > up_to_serial) continue;
    const AddressRange below = range_between(whole.range.start, range.start);
    const AddressRange above = range_between(range.end(), whole.range.end());
    if (below.size == 0 && above.size == 0) {
      tree_.erase(*mapping);
    } else {
      mapping->range = below.size != 0 ? below : above;
      if (below.size != 0 && above.size != 0 && !tree_.insert({above, whole.serial, whole.site, whole.use})) note_gap();
    }
    if (const format::Ref site = site_of(whole))
      change_mapped_bytes(site, -static_cast<int64_t>(overlap_of(whole.range, range).size));
  }
}

std::optional<Mapping> MappingTable::first_within(AddressRange range, MappingUse use) {
  const Locked locked(lock_);
  const Mapping* mapping = locked ? tree_.first_ending_after(range.start) : nullptr;
  for (; mapping != nullptr && mapping->range.start < range.end();
       mapping = tree_.first_ending_after(mapping->range.end())) {
    if (mapping->use == use) return Mapping{overlap_of(mapping->range, range), mapping->serial, site_of(*mapping), use};
  }
  return {};
}

// The epoch is 0 in a fork that has yet to notice, where every site is the parent's.
format::Ref MappingTable::site_of(const Mapping& mapping) const {
  return mapping.serial > newest_inherited_ && g_epoch.value != 0 ? mapping.site : 0;
}

void MappingTable::note_gap() {
  store_relaxed(has_gaps_, true);
  if (tls.context != nullptr && g_epoch.value != 0) atomic_add(header().memory.lost_mappings, 1);
}

void MappingTable::after_fork() {
  if (lock_.is_held()) *this = {}, has_gaps_ = true;
  newest_inherited_ = newest_serial_;
}

}  // namespace hperf::agent
