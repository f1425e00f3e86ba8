// The recording in this process's address space. It is mapped piece by piece as it grows, and nothing ever moves.
#pragma once

#include <cstddef>
#include <span>

#include "agent/base/address_range.h"
#include "agent/base/atomic.h"
#include "agent/base/check.h"
#include "agent/format/recording.h"

namespace hperf::agent {

class RecordingMap {
 public:
  // A piece is a whole number of segments, and no record lies in two segments.
  static constexpr size_t kSegmentBytes = size_t{256} << 10;

  // False for want of memory.
  bool start(size_t capacity);
  // Takes over a mapping of the file's next bytes. On failure it unmaps that.
  bool append(void* start, size_t size);
  // A forked child still reads its parent's for a moment, but needs its share of the address space at once.
  void disown() const;
  void unmap();
  // Takes it out of the resident set.
  void release_pages() const;

  size_t size() const { return size_; }
  std::span<const AddressRange> pieces() const { return {pieces_, load_acquire(piece_count_)}; }

  template <class T>
  [[gnu::always_inline]] T* at(format::Ref ref) const {
    constexpr size_t kUnitsPerSegment = kSegmentBytes / format::kUnit;
    HPERF_CHECK(segments_[ref / kUnitsPerSegment] != nullptr);
    return reinterpret_cast<T*>(segments_[ref / kUnitsPerSegment] + ref % kUnitsPerSegment * format::kUnit);
  }
  // The reverse, for slow paths. 0 for anything outside the recording.
  format::Ref ref_of(const void* record) const;

 private:
  // Pieces grow with the recording, unless the address space is short.
  static constexpr size_t kMaxPieces = 128;

  size_t table_bytes() const { return kMaxPieces * sizeof *pieces_ + segment_capacity_ * sizeof *segments_; }

  char** segments_ = nullptr;
  AddressRange* pieces_ = nullptr;
  size_t segment_capacity_ = 0;
  size_t piece_count_ = 0;
  size_t size_ = 0;
};

}  // namespace hperf::agent
