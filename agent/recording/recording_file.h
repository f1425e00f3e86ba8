// The file behind the recording. It is created at its full size, as a hole, and mapped a segment at a time. Growing
// takes no descriptor and no path, so it goes on after closefrom, setuid and chroot.
#pragma once

#include <cstddef>
#include <string_view>

#include "agent/base/atomic.h"
#include "agent/base/brief_lock.h"
#include "agent/base/files.h"
#include "agent/format/recording.h"

namespace hperf {

class RecordingFile {
 public:
  static constexpr size_t kSegmentBytes = size_t{4} << 20;
  static constexpr size_t kMaxBytes = size_t{64} << 30;

  // Returns 0 or -errno.
  long create(const Path& folder, std::string_view image_id, size_t capacity);
  // Takes whole pages, at most a segment, that can be written without a fault. Returns 0 when there is no room.
  format::Ref take_pages(size_t size);
  // Readies this much room now, for a time when no system call may be made.
  void prepare(size_t size);
  // Unmaps the recording and leaves its file alone: it is the parent's.
  void leave();
  void remove() const;

  // Whether the file at path() is the one that is mapped.
  bool is_in_place() const { return id_of_path(path_.c_str()) == id_; }
  // Writes the file anew from memory, after it was removed. With `remap`, which is safe only without other threads,
  // recording goes on in the new file; without, that is a copy of this instant.
  long rewrite(bool remap);

  const Path& path() const { return path_; }
  const Path& folder() const { return folder_; }
  format::Header& header() const { return *reinterpret_cast<format::Header*>(segments_[0]); }

  template <class T>
  [[gnu::always_inline]] T* at(format::Ref ref) const {
    constexpr size_t kUnitsPerSegment = kSegmentBytes / format::kUnit;
    return reinterpret_cast<T*>(segments_[ref / kUnitsPerSegment] + ref % kUnitsPerSegment * format::kUnit);
  }

  // The reverse, for slow paths. 0 for anything outside the recording.
  format::Ref ref_of(const void* record) const;

 private:
  long create_on_disk();
  bool make_ready(size_t end);
  bool map_next_segment();

  BriefLock lock_;
  size_t capacity_ = 0;
  size_t ready_ = 0;
  size_t segment_count_ = 0;
  bool full_ = false;
  FileId id_;
  Path folder_, path_, reference_;
  char* segments_[kMaxBytes / kSegmentBytes] = {};
};

}  // namespace hperf
