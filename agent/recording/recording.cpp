#include "agent/recording/recording.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "agent/base/memory.h"
#include "agent/platform/syscall.h"

namespace hperf {
namespace {

constexpr size_t kLargestUsualChunk = size_t{256} << 10;
constexpr size_t kMaxTextBytes = size_t{256} << 10;

}  // namespace

format::Ref Arena::take(size_t size) {
  const size_t units = round_up(size, format::kUnit) / format::kUnit;
  if (end_ - next_ < units) {
    const size_t least = round_up(size + format::kUnit, page_size());
    size_t chunk_size = std::max(least, round_up(std::min(taken_ / 2, kLargestUsualChunk), page_size()));
    format::Ref chunk = g_recording.take_pages(chunk_size);
    if (chunk == 0) chunk = g_recording.take_pages(chunk_size = least);
    if (chunk == 0) {
      add_note(format::kOutOfRoom);
      return 0;
    }
    *record_at<Chunk>(chunk) = {chunks_, chunk_size};
    chunks_ = chunk;
    taken_ += chunk_size;
    next_ = chunk + 1;
    end_ = chunk + chunk_size / format::kUnit;
  }
  next_ += units;
  return next_ - units;
}

format::Ref Arena::place_text(std::string_view text) {
  const size_t size = std::min(text.size(), kMaxTextBytes);
  const auto placed = place<format::Text>(size);
  if (placed) {
    placed->size = size;
    std::memcpy(placed.record + 1, text.data(), size);
  }
  return placed.ref;
}

void Arena::release_pages() const {
  for (format::Ref ref = chunks_; ref != 0 && !is_sealed();) {
    const Chunk chunk = *record_at<Chunk>(ref);
    sys(SYS_madvise, record_at<Chunk>(ref), chunk.size, MADV_DONTNEED);
    ref = chunk.previous;
  }
}

}  // namespace hperf
