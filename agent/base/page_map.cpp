#include "agent/base/page_map.h"

#include <fcntl.h>
#include <sys/ioctl.h>

namespace hperf::agent {
namespace {

// The argument of PAGEMAP_SCAN, and its result. Older systems' headers lack them.
struct ScanRequest {
  uint64_t size, flags, start, end, walk_end, regions, region_count, most_pages;
  uint64_t inverted, all_of, any_of, reported;
};
struct ScanRegion {
  uint64_t start, end, categories;
};
constexpr uint64_t kPresentOrSwapped = 1U << 3 | 1U << 4;

}  // namespace

PageMap::PageMap(std::span<uint64_t> entries)
    : entries_(entries), file_(sys(SYS_openat, AT_FDCWD, "/proc/thread-self/pagemap", O_RDONLY | O_CLOEXEC)) {}

PageMap::~PageMap() {
  if (is_exact()) sys(SYS_close, file_);
}

bool PageMap::can_skip() {
  const uintptr_t page = page_of(reinterpret_cast<uintptr_t>(this));
  next_touched(page, page + page_bytes_);
  return can_skip_;
}

size_t PageMap::read(uintptr_t page, uintptr_t end) {
  const size_t count = std::min(entries_.size(), round_up(end - page, page_bytes_) / page_bytes_);
  if (is_exact()) {
    const long size =
        sys(SYS_pread64, file_, entries_.data(), count * sizeof(uint64_t), page / page_bytes_ * sizeof(uint64_t));
    return std::max(size, 0L) / sizeof(uint64_t);
  }
  if (sys(SYS_mincore, page, count * page_bytes_, entries_.data()) != 0) return 0;
  const auto* bytes = reinterpret_cast<const unsigned char*>(entries_.data());
  for (size_t index = count; index-- > 0;) entries_[index] = (bytes[index] & 1) != 0 ? kPresent : 0;
  return count;
}

uintptr_t PageMap::next_touched(uintptr_t page, uintptr_t end) {
  if (!can_skip_) return page;
  ScanRegion found{.start = end};
  ScanRequest request{.size = sizeof request,
                      .start = page,
                      .end = round_up(end, page_bytes_),
                      .regions = reinterpret_cast<uintptr_t>(&found),
                      .region_count = 1,
                      .most_pages = 1,
                      .any_of = kPresentOrSwapped,
                      .reported = kPresentOrSwapped};
  can_skip_ = sys(SYS_ioctl, file_, _IOWR('f', 16, ScanRequest), &request) >= 0;
  return can_skip_ ? found.start : page;
}

}  // namespace hperf::agent
