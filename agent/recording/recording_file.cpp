#include "agent/recording/recording_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statfs.h>

#include <algorithm>
#include <cerrno>
#include <ctime>

#include "agent/base/memory.h"
#include "agent/platform/syscall.h"

namespace hperf {
namespace {

constexpr char kLocalFolder[] = "/dev/shm";

// On a network a shared mapping is slow, and where writes are copied a full disk faults even on a reserved page.
bool suits_shared_mappings(const Path& folder) {
  constexpr uint32_t kUnsuited[] = {
      0x6969,     0xff534d42, 0xfe534d42, 0x65735546, 0x01021997, 0x00c36400,  // NFS, CIFS, SMB2, FUSE, 9P, Ceph
      0x0bd00bd0, 0x47504653, 0x19830326, 0x9123683e, 0x2fc12fc1,              // Lustre, GPFS, BeeGFS, Btrfs, ZFS
  };
  struct statfs status {};
  sys(SYS_statfs, folder.c_str(), &status);
  return std::count(std::begin(kUnsuited), std::end(kUnsuited), static_cast<uint32_t>(status.f_type)) == 0;
}

size_t largest_file_size() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  sys(SYS_prlimit64, 0, RLIMIT_FSIZE, 0, &limit);
  return limit.rlim_cur / page_size() * page_size();
}

// Has the kernel write the pages first, so that a full disk is an error here and not a SIGBUS in a hook.
bool reserve_pages(char* start, size_t size) {
  const long result = sys(SYS_madvise, start, size, MADV_POPULATE_WRITE);
  if (result != -EINVAL) return result == 0;
  for (char* page = start; page < start + size; page += page_size()) {  // before Linux 5.14
    if (sys(SYS_clock_gettime, CLOCK_MONOTONIC, page) < 0) return false;
    *reinterpret_cast<timespec*>(page) = {};
  }
  return true;
}

long map_segment(void* address, long file, size_t index) {
  const long mapped =
      sys(SYS_mmap, address, RecordingFile::kSegmentBytes, PROT_READ | PROT_WRITE,
          MAP_SHARED | (address != nullptr ? MAP_FIXED : 0), file, index * RecordingFile::kSegmentBytes);
  // Reading ahead would fill the page cache with the hole's zeros. Later segments inherit the advice.
  if (mapped >= 0) sys(SYS_madvise, mapped, RecordingFile::kSegmentBytes, MADV_RANDOM);
  return mapped;
}

}  // namespace

long RecordingFile::create(const Path& folder, std::string_view image_id, size_t capacity) {
  const bool elsewhere = !suits_shared_mappings(folder) && sys(SYS_faccessat, AT_FDCWD, kLocalFolder, W_OK) == 0;
  folder_ = folder;
  path_.assign(elsewhere ? kLocalFolder : folder.c_str(), '/', image_id, format::kRecordingSuffix);
  reference_.assign();
  if (elsewhere) reference_.add(folder, '/', image_id, format::kReferenceSuffix);
  capacity_ = std::min(capacity, largest_file_size());
  const size_t header_bytes = round_up(sizeof(format::Header), page_size());
  if (capacity_ < header_bytes) return -EFBIG;

  const long file = create_on_disk();
  if (file < 0) return file;
  long result = map_segment(nullptr, file, 0);
  id_ = id_of_descriptor(static_cast<int>(file));
  sys(SYS_close, file);
  if (result >= 0) {
    segments_[segment_count_++] = reinterpret_cast<char*>(result);
    result = make_ready(header_bytes) ? 0 : -ENOSPC;
  }
  if (result < 0) {
    remove();
    leave();
    return result;
  }
  header().used_bytes = header_bytes;
  return 0;
}

long RecordingFile::create_on_disk() {
  if (const long made = make_folders(folder_); made < 0) return made;
  const long file = create_file(path_.c_str(), 0600);
  if (file < 0) return file;
  sys(SYS_flock, file, LOCK_EX | LOCK_NB);
  long result = sys(SYS_ftruncate, file, capacity_);
  if (result == 0 && !reference_.empty()) result = write_new_file(reference_.c_str(), 0600, path_.view());
  if (result == 0) return file;
  sys(SYS_close, file);
  remove();
  return result;
}

format::Ref RecordingFile::take_pages(size_t size) {
  const Locked locked(lock_);
  if (!locked) return 0;
  size_t start = header().used_bytes;
  if (start % kSegmentBytes + size > kSegmentBytes) start = round_up(start, kSegmentBytes);
  if (!make_ready(start + size)) return 0;
  store_release(header().used_bytes, start + size);
  return start / format::kUnit;
}

format::Ref RecordingFile::ref_of(const void* record) const {
  for (size_t index = load_acquire(segment_count_); index-- > 0;) {
    const size_t offset = reinterpret_cast<uintptr_t>(record) - reinterpret_cast<uintptr_t>(segments_[index]);
    if (offset < kSegmentBytes) return (index * kSegmentBytes + offset) / format::kUnit;
  }
  return 0;
}

void RecordingFile::prepare(size_t size) {
  if (const Locked locked(lock_); locked) make_ready(std::min(capacity_, header().used_bytes + size));
}

bool RecordingFile::make_ready(size_t end) {
  while (ready_ < end) {
    if (full_ || is_sealed() || end > capacity_) return false;
    const size_t index = ready_ / kSegmentBytes;
    const size_t step = std::min(end, (index + 1) * kSegmentBytes) - ready_;
    full_ = (index == segment_count_ && !map_next_segment()) ||
            !reserve_pages(segments_[index] + ready_ % kSegmentBytes, step);
    if (!full_) ready_ += step;
  }
  return true;
}

// Remapping zero bytes of a shared mapping makes a second one, from the same offset and of any length.
bool RecordingFile::map_next_segment() {
  char* last_page = segments_[segment_count_ - 1] + kSegmentBytes - page_size();
  const long mapped = sys(SYS_mremap, last_page, 0, page_size() + kSegmentBytes, MREMAP_MAYMOVE);
  if (mapped < 0) return false;
  sys(SYS_munmap, mapped, page_size());
  segments_[segment_count_] = reinterpret_cast<char*>(mapped) + page_size();
  store_release(segment_count_, segment_count_ + 1);
  return true;
}

void RecordingFile::leave() {
  for (size_t index = 0; index < segment_count_; ++index) release_private(segments_[index], kSegmentBytes);
  lock_ = {};
  segment_count_ = ready_ = 0;
  full_ = false;
}

void RecordingFile::remove() const {
  remove_file(path_.c_str());
  if (!reference_.empty()) remove_file(reference_.c_str());
}

long RecordingFile::rewrite(bool remap) {
  remove();
  if (largest_file_size() < capacity_) return -EFBIG;
  const long file = create_on_disk();
  if (file < 0) return file;
  long result = 0;
  const size_t ready = load_acquire(ready_);
  for (size_t done = 0; done < ready && result >= 0; done += kSegmentBytes) {
    result = write_all(file, {segments_[done / kSegmentBytes], std::min(kSegmentBytes, ready - done)});
  }
  if (remap && result >= 0) {
    for (size_t index = 0; index < segment_count_; ++index) map_segment(segments_[index], file, index);
    id_ = id_of_descriptor(static_cast<int>(file));
  }
  sys(SYS_close, file);
  if (result < 0) remove();
  return result;
}

}  // namespace hperf
