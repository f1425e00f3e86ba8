#include "collector/capture/recording_reader.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/mman.h>

#include <algorithm>
#include <climits>
#include <tuple>

namespace hperf::capture {
namespace {

constexpr int kOpenFlags = O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK;

// One that is read-only can still be finished, without a lock.
int open_recording(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDWR | kOpenFlags);
  return file >= 0 ? file : open(path.c_str(), O_RDONLY | kOpenFlags);
}

[[noreturn]] void refuse(const std::filesystem::path& path, std::string_view cause) {
  throw InputError(fmt::format("cannot read {}: {}", path.native(), cause));
}

struct stat status_of(const Descriptor& file, const std::filesystem::path& path) {
  struct stat status {};
  if (!file.is_open()) refuse(path, errno == ELOOP ? "it is a symbolic link" : std::strerror(errno));
  if (fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) refuse(path, "it is not a regular file");
  return status;
}

}  // namespace

RecordingReader::RecordingReader(std::filesystem::path path)
    : path_(std::move(path)), file_(open_recording(path_)), status_(status_of(file_, path_)) {
  const ssize_t size = pread(file_.get(), &header_, sizeof header_, 0);
  if (size < 0) refuse(path_, std::strerror(errno));
  if (header_.magic == 0) throw UnbornRecording(path_.native() + " holds no recording");
  if (header_.magic != format::kMagic) refuse(path_, "it is not an hperf recording");
  layout_version_ = header_.layout_version;
  if (layout_version_ < format::kOldestLayoutVersion || layout_version_ > format::kLayoutVersion) {
    refuse(path_, "another version of hperf recorded it; use the hperf beside that libagent.so");
  }
  if (size_t(size) < size_of<format::Header>()) refuse(path_, "it is cut short");
  select_image(0);
}

RecordingReader::~RecordingReader() {
  if (bytes_ != nullptr) munmap(bytes_, size_);
}

std::vector<format::Ref> RecordingReader::images() {
  select_image(0);
  forget_visits();
  std::vector<format::Ref> images;
  walk<format::Header>(header_.guests, [&](format::Ref ref, const format::Header& guest) {
    if (guest.magic == format::kMagic) images.push_back(ref);
  });
  images.push_back(0);
  std::reverse(images.begin(), images.end());
  return images;
}

void RecordingReader::select_image(format::Ref image) {
  image_ = image;
  header_ = {};
  damaged_ = false;
  reread_header();
}

void RecordingReader::store(uint32_t format::Header::*field, uint32_t value) {
  header_.*field = value;
  const size_t offset = reinterpret_cast<char*>(&(header_.*field)) - reinterpret_cast<char*>(&header_);
  if (offset < size_of<format::Header>())
    std::ignore = pwrite(file_.get(), &value, sizeof value, off_t(image_ * format::kUnit + offset));
}

void RecordingReader::edit_header(const std::function<void(format::Header&)>& edit) {
  const size_t offset = size_t{image_} * format::kUnit, size = offset + sizeof(format::Header);
  void* bytes = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0);
  if (bytes == MAP_FAILED) throw InputError(fmt::format("cannot write {}: {}", path_.native(), std::strerror(errno)));
  edit(*reinterpret_cast<format::Header*>(static_cast<char*>(bytes) + offset));
  munmap(bytes, size);
}

void RecordingReader::forget_visits() {
  claimed_.assign(claimed_.size(), false);
  damaged_ = false;
}

void RecordingReader::reread_header() {
  read_bytes(uint64_t{image_} * format::kUnit, &header_, size_of<format::Header>());
  if (header_.counter_count > format::kMaxCounters) {
    header_.counter_count = 0;
    damaged_ = true;
  }
}

bool RecordingReader::locked_by_its_process() const {
  if (flock(file_.get(), LOCK_SH | LOCK_NB) != 0) return errno == EWOULDBLOCK;
  flock(file_.get(), LOCK_UN);
  return false;
}

// A lock of another kind than the agent's, so that a collector is not taken for a live process.
bool RecordingReader::take_turn() {
  struct flock lock {};
  lock.l_type = F_WRLCK;
  fcntl(file_.get(), F_OFD_SETLKW, &lock);
  struct stat now {};
  return fstat(file_.get(), &now) != 0 || now.st_nlink > 0;
}

// Only what is in use is mapped: the file may be far larger than the address space that we are allowed.
bool RecordingReader::map_up_to(uint64_t end) {
  if (copied_ > kResidentBytes) release_pages();
  if (end <= size_) return true;
  uint64_t used = 0;
  struct stat now {};
  if (pread(file_.get(), &used, sizeof used, offsetof(format::Header, used_bytes)) < 0 ||
      fstat(file_.get(), &now) != 0) {
    refuse(path_, std::strerror(errno));
  }
  const uint64_t size = std::min<uint64_t>(std::max(used, size_of<format::Header>()), now.st_size);
  if (end > size) {
    damaged_ = true;
    return false;
  }
  void* bytes = bytes_ == nullptr ? mmap(nullptr, size, PROT_READ, MAP_SHARED, file_.get(), 0)
                                  : mremap(bytes_, size_, size, MREMAP_MAYMOVE);
  if (bytes == MAP_FAILED) refuse(path_, std::strerror(errno));
  bytes_ = static_cast<unsigned char*>(bytes);
  size_ = size;
  claimed_.resize(size / format::kUnit + 1);
  return true;
}

void RecordingReader::release_pages() {
  madvise(bytes_, size_, MADV_DONTNEED);
  copied_ = 0;
}

bool RecordingReader::claim(format::Ref ref, size_t size) {
  const size_t last = ref + (size - 1) / format::kUnit;
  if (claimed_[ref] || claimed_[last]) {
    damaged_ = true;
    return false;
  }
  std::fill_n(claimed_.begin() + ref, last - ref + 1, true);
  return true;
}

std::string RecordingReader::text(format::Ref ref, size_t max_size) {
  format::Text text{};
  if (!read(ref, text)) return {};
  std::string bytes(std::min<size_t>(text.size, max_size), '\0');
  return read_bytes(uint64_t{ref} * format::kUnit + sizeof text, bytes.data(), bytes.size()) ? bytes : std::string();
}

std::filesystem::path read_reference(const std::filesystem::path& reference, uid_t owner) {
  const Descriptor file(open(reference.c_str(), O_RDONLY | kOpenFlags));
  if (status_of(file, reference).st_uid != owner) refuse(reference, "it belongs to another user");
  char bytes[PATH_MAX + 1] = {};
  if (read(file.get(), bytes, PATH_MAX) < 0) refuse(reference, std::strerror(errno));
  std::string text = bytes;
  if (text.ends_with('\n')) text.pop_back();
  const std::string name = reference.stem().stem().native() + format::kRecordingSuffix;
  if (!text.starts_with('/') || !text.ends_with(name)) refuse(reference, "it does not name its recording");
  return text;
}

}  // namespace hperf::capture
