// Checked access to a recording, which may be changing or damaged. See agent/format/recording.h.
#pragma once

#include <sys/stat.h>

#include <atomic>
#include <cstring>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "agent/format/layouts.h"
#include "collector/support/descriptor.h"
#include "collector/support/error.h"

namespace hperf::capture {

// The file has no magic number: its process is creating it, or died doing so.
class UnbornRecording : public InputError {
 public:
  using InputError::InputError;
};

// Records are copied out, never pointed to, so that what was checked is what is used.
class RecordingReader {
 public:
  // Never follows a symbolic link in the path's last part. Throws InputError.
  explicit RecordingReader(std::filesystem::path path);
  RecordingReader(const RecordingReader&) = delete;
  RecordingReader& operator=(const RecordingReader&) = delete;
  ~RecordingReader();

  const std::filesystem::path& path() const { return path_; }
  const struct stat& status() const { return status_; }

  // The Refs of the headers: 0, and then any guests', oldest first. One of them is the present image, at first 0.
  std::vector<format::Ref> images();
  void select_image(format::Ref image);
  const format::Header& header() const { return header_; }
  void reread_header();
  // Sets a field of the present image's header, if the file may be written.
  void store(uint32_t format::Header::*field, uint32_t value);
  // Changes the present image's header in place, as its process sees it. Throws InputError if it may not be written.
  void edit_header(const std::function<void(format::Header&)>& edit);
  // For another pass over the present image.
  void forget_visits();
  bool damaged() const { return damaged_; }
  void mark_damaged() { damaged_ = true; }

  bool locked_by_its_process() const;
  // Waits for any other collector of this recording. False if that one has finished it.
  bool take_turn();

  bool read_bytes(uint64_t offset, void* target, size_t size) {
    if ((offset + size > size_ || copied_ > kResidentBytes) && !map_up_to(offset + size)) return false;
    std::atomic_thread_fence(std::memory_order_acquire);  // matches the release store of the Ref that led here
    std::memcpy(target, bytes_ + offset, size);
    copied_ += size;
    return true;
  }

  // False for no record, and for one outside the file.
  template <class Record>
  bool read(format::Ref ref, Record& record) {
    if (size_of<Record>() < sizeof record) record = {};
    return ref != 0 && read_bytes(uint64_t{ref} * format::kUnit, &record, size_of<Record>());
  }

  // The same, and false for one that has been visited. So work is bounded by the file's size.
  template <class Record>
  bool visit(format::Ref ref, Record& record) {
    return read(ref, record) && claim(ref, size_of<Record>());
  }

  // Calls `action(ref, record)` along a list.
  template <class Record, class Action>
  void walk(format::Ref head, Action action) {
    Record record;
    for (format::Ref ref = head; visit(ref, record);) {
      const format::Ref previous = record.previous;
      action(ref, record);
      ref = previous;
    }
  }

  std::string text(format::Ref ref, size_t max_size = kMaxTextBytes);
  void release_pages();

 private:
  static constexpr size_t kMaxTextBytes = size_t{64} * 1024;
  static constexpr size_t kResidentBytes = size_t{32} * 1024 * 1024;

  template <class Record>
  size_t size_of() const {
    return format::size_in_layout<Record>(layout_version_);
  }
  bool map_up_to(uint64_t end);
  bool claim(format::Ref ref, size_t size);

  std::filesystem::path path_;
  Descriptor file_;
  struct stat status_ {};
  uint32_t layout_version_ = 0;
  format::Ref image_ = 0;
  format::Header header_{};
  unsigned char* bytes_ = nullptr;
  size_t size_ = 0;
  size_t copied_ = 0;
  std::vector<bool> claimed_;
  bool damaged_ = false;
};

// The path that a `.hperf.ref` holds. Throws InputError unless `owner` owns it and it names a recording of its image.
std::filesystem::path read_reference(const std::filesystem::path& reference, uid_t owner);

}  // namespace hperf::capture
