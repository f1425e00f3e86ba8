// The file behind the recording. It is no longer than it must be, since the program may read or copy its own folder,
// and it grows by its path, since the program may close any descriptor.
//
// A program that changes its user or root loses that path. So just before, the file gets its full length, as a hole.
// It can then be mapped further with neither path nor descriptor, and the forks that can make no file of their own
// record in it as guests.
#pragma once

#include <cstddef>
#include <string_view>

#include "agent/base/brief_lock.h"
#include "agent/recording/recording_map.h"
#include "agent/recording/recording_place.h"

namespace hperf::agent {

class RecordingFile {
 public:
  static constexpr size_t kMaxBytes = size_t{64} << 30;

  // At place(). Any earlier mapping is the caller's to unmap. Returns 0 or -errno.
  long create(size_t capacity);
  // For a forked child: gives it a header of its own in its parent's file.
  bool become_guest();
  // Takes whole pages, at most a segment, that can be written without a fault. Returns 0 when there is no room.
  format::Ref take_pages(size_t size);

  // For a time when the path may be out of reach.
  void grow_to_full_length();
  // For a time when no system call may be made. The recording never grows beyond this room.
  void reserve_last_room(size_t size);
  // The image gets no reports.
  void discard() const;

  // Whether the file at the path is the one that is mapped.
  bool is_in_place() const { return id_of_path(place_.path.c_str()) == id_; }
  // Writes the file anew from memory, after it was removed. With `remap`, which is safe only without other threads,
  // recording goes on in the new file; without, that is a copy of this instant.
  long rewrite(bool remap);

  bool takes_guests() const { return has_full_length_; }
  bool is_guest() const { return header_ != &first_header(); }
  RecordingPlace& place() { return place_; }
  const RecordingMap& map() const { return map_; }
  format::Header& header() const { return *header_; }
  format::Header& first_header() const { return *map_.at<format::Header>(0); }

 private:
  long create_on_disk(size_t length);
  long open_in_place() const;
  bool map_up_to(size_t end);
  bool map_more(size_t size);
  long lengthen_and_map(size_t size);
  long map_behind_last_piece(size_t size) const;

  format::Header* header_ = nullptr;
  RecordingMap map_;
  BriefLock lock_;
  size_t capacity_ = 0;
  size_t reserved_up_to_ = 0;
  uint64_t disk_reserve_ = 0;
  bool has_full_length_ = false;
  bool is_full_ = false;
  FileId id_;
  RecordingPlace place_{};
};

}  // namespace hperf::agent
