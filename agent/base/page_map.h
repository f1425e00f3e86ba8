// Which of the process's pages have contents. Asking touches none of them.
#pragma once

#include <algorithm>
#include <span>

#include "agent/base/address_range.h"
#include "agent/base/memory.h"
#include "agent/base/readable.h"

namespace hperf::agent {

enum class PageState {
  kUntouched,
  kPrivate,  // resident, and the process's own: anonymous, or its changed copy of a file's page
  kOfFile,   // resident, and a file's or shared
  kAbsent,   // swapped out, or a marker that makes an access fault or wait
};

class PageMap {
 public:
  // `entries` is room to read into.
  explicit PageMap(std::span<uint64_t> entries);
  PageMap(const PageMap&) = delete;
  PageMap& operator=(const PageMap&) = delete;
  ~PageMap();

  // A process that has changed its user may not read its page map. All that mincore tells instead is kPrivate or
  // kUntouched, which for a file's page means whether any process has it in memory.
  bool is_exact() const { return file_ >= 0; }
  bool lacks_descriptor() const { return file_ == -EMFILE; }
  // Whether going over untouched pages takes no time, as it does since Linux 6.7.
  bool can_skip();

  // Calls `visit(run, state)` for the runs of pages that are not untouched, cut to `range`. False on an error.
  template <class Visit>
  bool for_each_run(AddressRange range, Visit visit) {
    AddressRange run;
    PageState state_of_run = PageState::kUntouched;
    const auto end_run = [&] {
      if (state_of_run != PageState::kUntouched) visit(overlap_of(run, range), state_of_run);
    };
    for (uintptr_t page = page_of(range.start); page < range.end();) {
      const size_t count = read(page, range.end());
      if (count == 0) return false;
      bool is_all_untouched = true;
      for (const uint64_t entry : entries_.first(count)) {
        const PageState state = state_of(entry);
        if (state != state_of_run) {
          end_run();
          run = {page, 0};
          state_of_run = state;
        }
        is_all_untouched &= state == PageState::kUntouched;
        run.size += page_bytes_;
        page += page_bytes_;
      }
      if (is_all_untouched && page < range.end()) page = next_touched(page, range.end());
    }
    end_run();
    return true;
  }

 private:
  static constexpr uint64_t kPresent = uint64_t{1} << 63, kSwapped = uint64_t{1} << 62, kFile = uint64_t{1} << 61;

  static PageState state_of(uint64_t entry) {
    if ((entry & kPresent) != 0) return (entry & kFile) != 0 ? PageState::kOfFile : PageState::kPrivate;
    return (entry & kSwapped) != 0 ? PageState::kAbsent : PageState::kUntouched;
  }
  // Returns the number of entries.
  size_t read(uintptr_t page, uintptr_t end);
  // `page` itself if the kernel cannot tell.
  uintptr_t next_touched(uintptr_t page, uintptr_t end);

  std::span<uint64_t> entries_;
  long file_;
  size_t page_bytes_ = page_size();
  bool can_skip_ = true;
};

}  // namespace hperf::agent
