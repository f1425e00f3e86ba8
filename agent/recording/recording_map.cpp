#include "agent/recording/recording_map.h"

#include <sys/mman.h>

#include "agent/base/memory.h"
#include "agent/base/own_mappings.h"
#include "agent/platform/syscall.h"

namespace hperf::agent {

bool RecordingMap::start(size_t capacity) {
  *this = {};
  segment_capacity_ = round_up(capacity, kSegmentBytes) / kSegmentBytes;
  pieces_ = static_cast<AddressRange*>(allocate_private(table_bytes()));
  if (pieces_ == nullptr) return false;
  segments_ = reinterpret_cast<char**>(pieces_ + kMaxPieces);
  return true;
}

bool RecordingMap::append(void* start, size_t size) {
  if (piece_count_ == kMaxPieces || !add_own_mapping(start, size)) {
    sys(SYS_munmap, start, size);
    return false;
  }
  sys(SYS_madvise, start, size, MADV_RANDOM);  // reading ahead would fill the page cache with the hole's zeros
  for (size_t offset = 0; offset < size; offset += kSegmentBytes)
    segments_[(size_ + offset) / kSegmentBytes] = static_cast<char*>(start) + offset;
  pieces_[piece_count_] = {reinterpret_cast<uintptr_t>(start), size};
  store_release(piece_count_, piece_count_ + 1);
  size_ += size;
  return true;
}

void RecordingMap::disown() const {
  for (const AddressRange piece : pieces()) remove_own_mapping(reinterpret_cast<void*>(piece.start));
}

void RecordingMap::unmap() {
  for (const AddressRange piece : pieces()) release_private(reinterpret_cast<void*>(piece.start), piece.size);
  release_private(pieces_, table_bytes());
  *this = {};
}

void RecordingMap::release_pages() const {
  if (system_calls_forbidden()) return;
  for (const AddressRange piece : pieces()) sys(SYS_madvise, piece.start, piece.size, MADV_DONTNEED);
}

format::Ref RecordingMap::ref_of(const void* record) const {
  const auto address = reinterpret_cast<uintptr_t>(record);
  size_t offset = 0;
  for (const AddressRange piece : pieces()) {
    if (piece.contains(address)) return (offset + address - piece.start) / format::kUnit;
    offset += piece.size;
  }
  return 0;
}

}  // namespace hperf::agent
