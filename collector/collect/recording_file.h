// Checked access to a recording, which may be changing or damaged. See agent/format/recording.h.
#pragma once

#include <sys/stat.h>

#include <atomic>
#include <cstring>
#include <filesystem>
#include <string>
#include <vector>

#include "agent/format/recording.h"
#include "collector/collect/descriptor.h"
#include "collector/support/error.h"

namespace hperf {

// The file has no magic number: its process is creating it, or died doing so.
class UnbornRecording : public InputError {
 public:
  using InputError::InputError;
};

// Records are copied out, never pointed to, so that what was checked is what is used.
class RecordingFile {
 public:
  // Never follows a symbolic link in the path's last part. Throws InputError.
  explicit RecordingFile(std::filesystem::path path);
  RecordingFile(const RecordingFile&) = delete;
  RecordingFile& operator=(const RecordingFile&) = delete;
  ~RecordingFile();

  const std::filesystem::path& path() const { return path_; }
  const struct stat& status() const { return status_; }
  const format::Header& header() const { return header_; }
  void reread_header();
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
    return ref != 0 && read_bytes(uint64_t{ref} * format::kUnit, &record, sizeof record);
  }

  // Calls `visit(ref, record)` along a list. No record is visited twice, so work is bounded by the file's size.
  template <class Record, class Visit>
  void walk(format::Ref head, Visit visit) {
    Record record;
    for (format::Ref ref = head; read(ref, record) && claim(ref, sizeof record);) {
      const format::Ref previous = record.previous;
      visit(ref, record);
      ref = previous;
    }
  }

  std::string text(format::Ref ref, size_t max_size = kMaxTextBytes);
  void release_pages();

 private:
  static constexpr size_t kMaxTextBytes = size_t{64} * 1024;
  static constexpr size_t kResidentBytes = size_t{32} * 1024 * 1024;

  bool map_up_to(uint64_t end);
  bool claim(format::Ref ref, size_t size);

  std::filesystem::path path_;
  Descriptor file_;
  struct stat status_ {};
  format::Header header_{};
  unsigned char* bytes_ = nullptr;
  size_t size_ = 0;
  size_t copied_ = 0;
  std::vector<bool> claimed_;
  bool damaged_ = false;
};

// The path that a `.hperf.ref` holds. Throws InputError unless `owner` owns it and it names a recording of its image.
std::filesystem::path read_reference(const std::filesystem::path& reference, uid_t owner);

}  // namespace hperf
