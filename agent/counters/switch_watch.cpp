#include "agent/counters/switch_watch.h"

namespace hperf {

// The kernel rewrites an event's page, under its sequence lock, each time that it schedules the event in.
bool SwitchWatch::open() {
  if (event_.open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, nullptr) != 0) return false;
  event_.enable_group();
  event_.close_descriptor();
  return word() != nullptr;
}

}  // namespace hperf
