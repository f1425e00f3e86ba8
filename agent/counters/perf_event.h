#pragma once

#include <linux/perf_event.h>

#include <cstddef>
#include <cstdint>

#include "agent/counters/user_page.h"

namespace hperf {

// One of the kernel's events on the calling thread. It lives while either its page or its descriptor does. The program
// may close or reuse any descriptor, so ours is checked against the event's id before each use.
class PerfEvent {
 public:
  // Returns 0 or an errno value. The page is missing if the user's share of locked memory is spent.
  int open(uint32_t type, uint64_t config, const PerfEvent* leader);

  // Moves the descriptor out of the low numbers, which the program expects to find free. Returns 0 or an errno value.
  int move_descriptor_away();
  void close_descriptor();
  void close();
  // A child inherits the descriptor but not the page, whose address may be mapped anew.
  void forget_after_fork();

  // Makes a group's leader and members start counting together.
  void enable_group() const;
  bool read(void* buffer, size_t size) const;
  UserPage* page() const { return page_; }

 private:
  bool owns_descriptor() const;

  UserPage* page_;
  uint64_t id_;  // 0 when there is no descriptor.
  int descriptor_;
};

}  // namespace hperf
