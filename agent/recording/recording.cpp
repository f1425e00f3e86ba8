#include "agent/recording/recording.h"

#include <algorithm>
#include <cstring>

#include "agent/base/memory.h"
#include "agent/recording/free_records.h"

namespace hperf::agent {
namespace {

constexpr size_t kLargestUsualChunk = size_t{64} << 10;
constexpr size_t kMaxTextBytes = RecordingMap::kSegmentBytes - format::kUnit;

}  // namespace

format::Ref Arena::take(size_t size) {
  const size_t units = round_up(size, format::kUnit) / format::kUnit;
  placed_bytes_ += units * format::kUnit;
  if (const format::Ref used_before = take_free_record(size)) return used_before;
  if (end_ - next_ < units) {
    const size_t least = round_up(size, page_size());
    size_t chunk_size = std::max(least, round_up(std::min(taken_ / 2, kLargestUsualChunk), page_size()));
    format::Ref chunk = g_recording.take_pages(chunk_size);
    if (chunk == 0) chunk = g_recording.take_pages(chunk_size = least);
    if (chunk == 0) {
      add_note(format::kOutOfRoom);
      return 0;
    }
    taken_ += chunk_size;
    next_ = chunk;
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

format::Ref shared_text(std::string_view text) {
  const Locked locked(g_process_records.lock);
  if (!locked) return 0;
  format::Ref ref = g_process_records.shared.find(hash_text(text));
  if (ref == 0 && (ref = g_process_records.arena.place_text(text)) != 0)
    g_process_records.shared.put(hash_text(text), ref);
  return ref;
}

}  // namespace hperf::agent
