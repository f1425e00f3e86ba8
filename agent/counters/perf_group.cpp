#include "agent/counters/perf_group.h"

#include <algorithm>

namespace hperf {

int PerfGroup::add(size_t slot, const CounterKind& kind, uint32_t pmu) {
  const uint64_t config = kind.config | uint64_t{pmu} << 32;
  PerfEvent& event = events_[size_];
  const int error = event.open(kind.type, config, size_ == 0 ? nullptr : &events_[0]);
  if (error == EINVAL && size_ != 0 && event.open(kind.type, config, nullptr) == 0) {
    event.close();
    return kCounterDoesNotFit;
  }
  if (error != 0) return error;
  software_ = kind.type == PERF_TYPE_SOFTWARE;
  slots_[size_++] = slot;
  return 0;
}

bool PerfGroup::start() {
  if (size_ == 0) return false;
  events_[0].enable_group();
  refresh();
  return reading_.times.running_ns != 0;
}

int PerfGroup::settle(bool user_reads_granted) {
  in_user_space_ = allows_user_reads(user_reads_granted);
  for (size_t i = 0; i < size_; ++i) {
    const bool is_read = i == 0 && !in_user_space_;
    if (events_[i].page() && !is_read) {
      events_[i].close_descriptor();
    } else if (const int error = events_[i].move_descriptor_away()) {
      return error;
    }
  }
  return 0;
}

void PerfGroup::close() {
  while (size_ != 0) events_[--size_].close();
  *this = {};
}

void PerfGroup::forget_after_fork() {
  while (size_ != 0) events_[--size_].forget_after_fork();
  *this = {};
}

bool PerfGroup::holds(size_t slot) const { return std::find(slots_, slots_ + size_, slot) != slots_ + size_; }

PerfGroup::Times PerfGroup::times() const {
  if (!in_user_space_) return reading_.times;
  UserPage& page = *events_[0].page();
  // In this order an update between the two loads cannot look like time off the PMU.
  const uint64_t enabled_ns = page.time_enabled;
  return {enabled_ns, page.time_running};
}

void PerfGroup::refresh() {
  if (!lost_) lost_ = !events_[0].read(&reading_, sizeof reading_);
}

bool PerfGroup::allows_user_reads(bool granted) const {
  return size_ != 0 && !software_ && std::all_of(events_, events_ + size_, [&](const PerfEvent& event) {
           UserPage* page = event.page();
           return page && page->cap_user_rdpmc && (kCapabilityMeansUserRead || granted || page->index != 0);
         });
}

}  // namespace hperf
