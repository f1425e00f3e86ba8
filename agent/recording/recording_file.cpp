#include "agent/recording/recording_file.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cerrno>

#include "agent/base/memory.h"
#include "agent/base/own_descriptors.h"
#include "agent/base/own_mappings.h"
#include "agent/launch/confinement.h"
#include "agent/platform/syscall.h"

namespace hperf::agent {
namespace {

constexpr size_t kSegmentBytes = RecordingMap::kSegmentBytes;
// The recording doubles up to this size, and then grows by a quarter at a time.
constexpr size_t kLargestDoubling = size_t{4} << 20;

size_t header_bytes() { return round_up(sizeof(format::Header), page_size()); }

// Beyond it the kernel sends SIGXFSZ.
size_t largest_file_size() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  sys(SYS_prlimit64, 0, RLIMIT_FSIZE, 0, &limit);
  return limit.rlim_cur / page_size() * page_size();
}

// Has the kernel write the pages first, so that a full disk is an error here and not a SIGBUS in a hook.
bool reserve_pages(char* start, size_t size) {
  const long result = sys(SYS_madvise, start, size, MADV_POPULATE_WRITE);
  if (result != -EINVAL) return result == 0;
  for (char* page = start; page < start + size; page += page_size()) {  // before Linux 5.14: it adds 0 to a word
    if (sys(SYS_futex, page, FUTEX_WAKE_OP_PRIVATE, 0, 0, page, FUTEX_OP(FUTEX_OP_ADD, 0, 0, 0)) < 0) return false;
  }
  return true;
}

}  // namespace

long RecordingFile::create(size_t capacity) {
  lock_ = {};
  map_ = {};
  reserved_up_to_ = 0;
  has_full_length_ = is_full_ = false;
  capacity_ = std::min(capacity, largest_file_size());
  if (capacity_ < header_bytes()) return -EFBIG;
  if (!map_.start(capacity_)) return -ENOMEM;
  long result = with_own_descriptors([&]() -> long {
    const long file = create_on_disk(std::min(capacity_, kSegmentBytes));
    if (file < 0) return file;
    id_ = id_of_descriptor(static_cast<int>(file));
    void* start = map_unlocked(kSegmentBytes, MAP_SHARED, file, 0);
    sys(SYS_close, file);
    return start != nullptr && map_.append(start, kSegmentBytes) ? 0 : -ENOMEM;
  });
  if (result == 0 && !reserve_pages(map_.at<char>(0), header_bytes())) result = -ENOSPC;
  if (result < 0) {
    place_.remove_files();
    map_.unmap();
    return result;
  }
  disk_reserve_ = std::min(kDiskReserveBytes, free_bytes_at(place_.path.c_str()) / 4 * 3);
  header_ = &first_header();
  header_->used_bytes = header_bytes();
  return 0;
}

// The reference comes first: without it nobody would ever remove the file.
long RecordingFile::create_on_disk(size_t length) {
  if (!place_.reference.empty()) {
    if (const long result = write_new_file(place_.reference.c_str(), 0600, place_.path.view()); result < 0)
      return result;
  }
  const long file = create_file(place_.path.c_str(), 0600);
  if (file < 0) return file;
  sys(SYS_flock, file, LOCK_EX | LOCK_NB);
  const long result = sys(SYS_ftruncate, file, length);
  if (result == 0) return file;
  sys(SYS_close, file);
  return result;
}

long RecordingFile::open_in_place() const {
  const long file = sys(SYS_openat, AT_FDCWD, place_.path.c_str(), O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (file < 0 || id_of_descriptor(static_cast<int>(file)) == id_) return file;
  sys(SYS_close, file);
  return -ENOENT;
}

bool RecordingFile::become_guest() {
  lock_ = {};
  const format::Ref ref = take_pages(header_bytes());
  if (ref == 0) return false;
  header_ = map_.at<format::Header>(ref);
  format::Ref& newest = first_header().guests;
  do {
    header_->previous = load_acquire(newest);
  } while (!atomic_replace(newest, header_->previous, ref));
  return true;
}

format::Ref RecordingFile::take_pages(size_t size) {
  const Locked locked(lock_);
  if (!locked) return 0;
  uint64_t& used = first_header().used_bytes;  // guests take from it too
  uint64_t before = 0, start = 0;
  do {
    start = before = load_acquire(used);
    if (start % kSegmentBytes + size > kSegmentBytes) start = round_up(start, kSegmentBytes);
    if (start + size > reserved_up_to_ && !map_up_to(start + size)) return 0;
  } while (!atomic_replace(used, before, start + size));
  const auto ref = static_cast<format::Ref>(start / format::kUnit);
  if (start + size <= reserved_up_to_ || reserve_pages(map_.at<char>(ref), size)) return ref;
  is_full_ = true;
  return 0;
}

bool RecordingFile::map_up_to(size_t end) {
  if (is_full_ || system_calls_forbidden() || end > capacity_) return false;
  if (end <= map_.size()) return true;
  const size_t least = round_up(end - map_.size(), kSegmentBytes);
  const size_t usual = map_.size() < kLargestDoubling ? map_.size() : map_.size() / 4;
  size_t size = std::max(least, round_up(std::min(usual, capacity_ - map_.size()), kSegmentBytes));
  for (; !map_more(size); size = std::max(least, round_up(size / 2, kSegmentBytes))) {
    is_full_ = size == least;
    if (is_full_) return false;
  }
  return true;
}

bool RecordingFile::map_more(size_t size) {
  if (!fits_own_share(size)) return false;
  long start =
      has_full_length_ ? map_behind_last_piece(size) : with_own_descriptors([&] { return lengthen_and_map(size); });
  // The program has cleaned its folder. The file is written anew at the end.
  if (start == -ENOENT && !is_confined())
    start = reinterpret_cast<long>(map_unlocked(size, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  return start > 0 && map_.append(reinterpret_cast<void*>(start), size);
}

long RecordingFile::lengthen_and_map(size_t size) {
  const long file = open_in_place();
  if (file < 0) return file;
  const size_t length = std::min(capacity_, map_.size() + size);
  const bool has_room = length <= largest_file_size() && free_bytes_at(place_.path.c_str()) >= disk_reserve_ + size;
  void* start =
      has_room && sys(SYS_ftruncate, file, length) == 0 ? map_unlocked(size, MAP_SHARED, file, map_.size()) : nullptr;
  sys(SYS_close, file);
  return reinterpret_cast<long>(start);
}

// Remapping zero bytes of a shared mapping makes a second one, from the same offset and of any length.
long RecordingFile::map_behind_last_piece(size_t size) const {
  const long start = sys(SYS_mremap, map_.pieces().back().end() - page_size(), 0, page_size() + size, MREMAP_MAYMOVE);
  if (start < 0) return start;
  sys(SYS_munmap, start, page_size());
  return start + static_cast<long>(page_size());
}

void RecordingFile::grow_to_full_length() {
  const Locked locked(lock_);
  if (!locked || has_full_length_) return;
  with_own_descriptors([&] {
    const long file = open_in_place();
    if (file < 0) return file;
    const uint64_t spare = std::max(free_bytes_at(place_.path.c_str()), disk_reserve_) - disk_reserve_;
    const size_t length = std::min({capacity_, largest_file_size(), map_.size() + std::min(spare, capacity_)});
    has_full_length_ = length >= map_.size() && sys(SYS_ftruncate, file, length) == 0;
    if (has_full_length_) capacity_ = length;
    return sys(SYS_close, file);
  });
}

void RecordingFile::reserve_last_room(size_t size) {
  const size_t used = load_acquire(first_header().used_bytes);
  if (const Locked locked(lock_); locked)
    capacity_ = std::min(capacity_, std::max(map_.size(), round_up(used + size, kSegmentBytes)));
  grow_to_full_length();
  const Locked locked(lock_);
  for (size_t start = used; locked && start < std::min(capacity_, used + size); start = reserved_up_to_) {
    const size_t end = std::min(capacity_, round_up(start + 1, kSegmentBytes)) / page_size() * page_size();
    if (end <= start || !map_up_to(end) || !reserve_pages(map_.at<char>(start / format::kUnit), end - start)) return;
    reserved_up_to_ = end;
  }
}

void RecordingFile::discard() const {
  store_release(header().is_finished, 1);
  if (load_acquire(first_header().guests) == 0 && header().later_user == 0) place_.remove_files();
}

long RecordingFile::rewrite(bool remap) {
  const Locked locked(lock_);
  const size_t length = std::min(capacity_, map_.size());
  if (!locked || largest_file_size() < length) return -EFBIG;
  const long result = with_own_descriptors([&] {
    place_.remove_files();
    const long made = make_folders(place_.folder);
    const long file = made < 0 ? made : create_on_disk(length);
    if (file < 0) return file;
    long written = 0;
    size_t left = first_header().used_bytes;
    for (const AddressRange piece : map_.pieces()) {
      const std::string_view bytes(reinterpret_cast<const char*>(piece.start), std::min(piece.size, left));
      if (written == 0) written = write_all(file, bytes);
      left -= bytes.size();
    }
    if (remap && written == 0) {
      size_t offset = 0;
      for (const AddressRange piece : map_.pieces()) {
        sys(SYS_mmap, piece.start, piece.size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, offset);
        offset += piece.size;
      }
      id_ = id_of_descriptor(static_cast<int>(file));
      has_full_length_ = false;
      reserved_up_to_ = 0;
    }
    sys(SYS_close, file);
    return written;
  });
  if (result < 0) place_.remove_files();
  return result;
}

}  // namespace hperf::agent
