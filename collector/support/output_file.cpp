#include "collector/support/output_file.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>
#include <utility>

#include "collector/support/error.h"

namespace hperf {
inline namespace support {
namespace {

constexpr char kAccessList[] = "system.posix_acl_access";

// A file that replaces another lets in nobody whom that one kept out.
void copy_permissions(const char* from, const struct stat& status, int file) {
  const bool same_group =
      fchown(file, status.st_uid, status.st_gid) == 0 || fchown(file, static_cast<uid_t>(-1), status.st_gid) == 0;
  if (!same_group) return;
  std::string list(XATTR_SIZE_MAX, '\0');
  const ssize_t size = getxattr(from, kAccessList, list.data(), list.size());
  if (size <= 0) {
    fremovexattr(file, kAccessList);  // the folder's default
    fchmod(file, status.st_mode & ACCESSPERMS);
  } else {
    fsetxattr(file, kAccessList, list.data(), size, 0);
  }
}

}  // namespace

OutputFile::OutputFile(const std::filesystem::path& path) : path_(path) {
  if (path_.empty() || path_ == "-") {
    path_ = "the standard output";
    file_ = stdout;
    return;
  }
  struct stat status {};
  const bool exists = lstat(path_.c_str(), &status) == 0;
  if (exists && !S_ISREG(status.st_mode)) {
    file_ = std::fopen(path_.c_str(), "we");
  } else {
    temporary_ = path.parent_path() / (".hperf-" + std::to_string(std::random_device()()) + ".tmp");
    const int file = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                          exists ? status.st_mode & S_IRWXU : DEFFILEMODE);
    if (file < 0) fail();
    if (exists) copy_permissions(path_.c_str(), status, file);
    file_ = fdopen(file, "w");
  }
  if (file_ == nullptr) fail();
}

OutputFile::~OutputFile() {
  if (file_ != nullptr && file_ != stdout) std::fclose(file_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (!bytes.empty() && fwrite_unlocked(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail();
}

void OutputFile::commit() {
  if ((file_ == stdout ? std::fflush(file_) : std::fclose(std::exchange(file_, nullptr))) != 0) fail();
  if (!temporary_.empty() && std::rename(temporary_.c_str(), path_.c_str()) != 0) fail();
  temporary_.clear();
}

void OutputFile::fail() const {
  const char* cause = std::strerror(errno);
  throw InputError("cannot write " + path_ + ": " + cause);
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace support
}  // namespace hperf
