#include "agent/counters/perf_event.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>

#include "agent/platform/syscall.h"

namespace hperf {
namespace {

size_t page_size() { return getauxval(AT_PAGESZ); }

}  // namespace

int PerfEvent::open(uint32_t type, uint64_t config, const PerfEvent* leader) {
  *this = {};
  const bool software = type == PERF_TYPE_SOFTWARE;
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = type;
  attributes.config = config;
  attributes.config1 = software ? 0 : kUserReadConfig1;
  attributes.disabled = leader == nullptr;
  // Users may count only user mode. A migration happens in the kernel, so there it would read a false 0.
  attributes.exclude_kernel = !(software && config == PERF_COUNT_SW_CPU_MIGRATIONS);
  attributes.exclude_hv = 1;
  attributes.exclude_guest = 1;  // Apple's PMU refuses any other event.
  attributes.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;

  const long opened =
      sys(SYS_perf_event_open, &attributes, 0, -1, leader ? leader->descriptor_ : -1, PERF_FLAG_FD_CLOEXEC);
  if (opened < 0) return -opened;
  descriptor_ = opened;
  if (const long result = sys(SYS_ioctl, descriptor_, PERF_EVENT_IOC_ID, &id_); result < 0) {
    sys(SYS_close, descriptor_);
    return -result;
  }
  const long address = sys(SYS_mmap, 0, page_size(), PROT_READ, MAP_SHARED, descriptor_, 0);
  if (address > 0) page_ = reinterpret_cast<UserPage*>(address);
  return 0;
}

int PerfEvent::move_descriptor_away() {
  constexpr rlim_t kAboveSelectRange = 1024;
  rlimit limit{};
  sys(SYS_getrlimit, RLIMIT_NOFILE, &limit);
  const long moved = sys(SYS_fcntl, descriptor_, F_DUPFD_CLOEXEC, std::min(limit.rlim_cur / 2, kAboveSelectRange));
  if (moved < 0) return EMFILE;
  sys(SYS_close, descriptor_);
  descriptor_ = moved;
  return 0;
}

void PerfEvent::close_descriptor() {
  if (owns_descriptor()) sys(SYS_close, descriptor_);
  id_ = 0;
}

void PerfEvent::close() {
  if (page_) sys(SYS_munmap, page_, page_size());
  forget_after_fork();
}

void PerfEvent::forget_after_fork() {
  page_ = nullptr;
  close_descriptor();
}

void PerfEvent::enable_group() const { sys(SYS_ioctl, descriptor_, PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP); }

bool PerfEvent::read(void* buffer, size_t size) const {
  return owns_descriptor() && sys(SYS_read, descriptor_, buffer, size) > 0;
}

bool PerfEvent::owns_descriptor() const {
  uint64_t id = 0;
  return id_ != 0 && sys(SYS_ioctl, descriptor_, PERF_EVENT_IOC_ID, &id) == 0 && id == id_;
}

}  // namespace hperf
