// What the program and its allocator have mapped, and the sites' shares of it. Call inside the agent.
//
// A change is entered after its system call, since only then is it known to have worked. By that time another thread
// may have been given the same addresses, so a removal spares the mappings that are newer than the call.
#pragma once

#include <optional>

#include "agent/base/brief_lock.h"
#include "agent/heap/mapping_tree.h"

namespace hperf::agent {

class MappingTable {
 public:
  uint64_t newest_serial() const { return load_acquire(newest_serial_); }
  // False if a change could not be entered.
  bool is_whole() const { return !load_relaxed(has_gaps_); }
  bool is_changing() const { return lock_.is_held(); }

  // In place of whatever was there. Without a site it is in no figure.
  void add(AddressRange range, MappingUse use, format::Ref site);
  void remove(AddressRange range, uint64_t up_to_serial);
  std::optional<Mapping> first_within(AddressRange range, MappingUse use);
  // For a forked child, whose figures leave out what it inherited.
  void after_fork();

  // Calls `visit(mapping)` in the order of addresses. It may be slow, since the lock is not held meanwhile.
  template <class Visit>
  void for_each(MappingUse use, Visit visit) {
    for (uintptr_t from = 0; const auto mapping = first_within(range_between(from, UINTPTR_MAX), use);) {
      visit(*mapping);
      from = mapping->range.end();
    }
  }

 private:
  void cut_out(AddressRange range, uint64_t up_to_serial);
  format::Ref site_of(const Mapping& mapping) const;
  void note_gap();

  BriefLock lock_;
  bool has_gaps_ = false;
  uint64_t newest_serial_ = 0;
  uint64_t newest_inherited_ = 0;
  MappingTree tree_;
};

inline MappingTable g_mappings;

}  // namespace hperf::agent
