// The pages into which the program may have written a pointer, and a way to read them that neither faults nor waits.
// Untouched pages, a file's unchanged pages, devices' memory and the agent's own are left out.
#pragma once

#include "agent/base/page_map.h"
#include "agent/leaks/scratch.h"

namespace hperf::agent {

class WrittenMemory {
 public:
  struct Run {
    AddressRange range;
    bool is_plain;       // else it is protected or not resident, and the kernel must read it
    bool may_be_arenas;  // of glibc's allocator
  };

  explicit WrittenMemory(Scratch& scratch) : scratch_(scratch), runs_(scratch) {}

  // For a helper, whose descriptors go with it. `holds_blocks(range)` says whether a live block lies there. False if
  // the kernel does not tell.
  template <class HoldsBlocks>
  bool survey(HoldsBlocks holds_blocks) {
    const std::span<Area> areas = list_areas();
    for (Area& area : areas) area.may_be_arenas |= area.is_anonymous && holds_blocks(area.range);
    return !areas.empty() && find_runs(areas);
  }

  // In the order of their addresses.
  std::span<const Run> runs() const { return runs_.items(); }

  // Calls `visit(address, words)` for the aligned words in the range.
  template <class Visit>
  [[gnu::always_inline]] void read(AddressRange range, Visit visit) {
    range = range_between(round_up(range.start, kWord), range.end() / kWord * kWord);
    for (const Run& run : runs_from(range.start)) {
      if (run.range.start >= range.end()) return;
      for (AddressRange rest = overlap_of(run.range, range); rest.size != 0;) {
        const std::span<const uintptr_t> words =
            run.is_plain ? std::span(reinterpret_cast<const uintptr_t*>(rest.start), rest.size / kWord)
                         : copy_page(rest);
        visit(rest.start, words);
        rest = range_between(rest.start + words.size_bytes(), rest.end());
      }
    }
  }

  // 0 where nothing was written. It may be called while a range is being read.
  uintptr_t word_at(uintptr_t address);

 private:
  static constexpr size_t kWord = sizeof(uintptr_t);

  struct Area {
    AddressRange range;
    bool is_anonymous;
    bool is_accessible;
    bool is_writable;
    bool is_shared;
    bool may_be_arenas;
  };

  std::span<Area> list_areas();
  std::span<const AddressRange> list_own_ranges();
  bool find_runs(std::span<const Area> areas);
  bool add_runs(PageMap& pages, const Area& area, AddressRange part);
  std::span<const Run> runs_from(uintptr_t address);
  // Up to the end of the first page. Zeros if it cannot be read.
  std::span<const uintptr_t> copy_page(AddressRange range);

  Scratch& scratch_;
  ScratchList<Run> runs_;
  size_t latest_run_ = 0;
  long memory_file_ = -1;
  std::span<uintptr_t> page_copy_;
};

}  // namespace hperf::agent
