#include "agent/base/files.h"

#include <dirent.h>
#include <fcntl.h>

#include <cerrno>

#include "agent/base/signal_mask.h"

namespace hperf::agent {

bool read_status(const char* path, struct stat& status) { return sys(SYS_newfstatat, AT_FDCWD, path, &status, 0) == 0; }

FileId id_of_path(const char* path) {
  struct stat status {};
  return read_status(path, status) ? FileId{status.st_dev, status.st_ino} : FileId{};
}

FileId id_of_descriptor(int descriptor) {
  struct stat status {};
  return sys(SYS_fstat, descriptor, &status) == 0 ? FileId{status.st_dev, status.st_ino} : FileId{};
}

bool has_entries(const char* folder) {
  constexpr long kBytesOfDots = 48;  // the entries "." and ".."
  const long file = sys(SYS_openat, AT_FDCWD, folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (file < 0) return false;
  alignas(dirent64) char entries[kBytesOfDots + sizeof(dirent64)];
  const long size = sys(SYS_getdents64, file, entries, sizeof entries);
  sys(SYS_close, file);
  return size > kBytesOfDots;
}

bool read_link(const char* link, Path& target) {
  return target.read_from([&](char* text, size_t room) { return sys(SYS_readlinkat, AT_FDCWD, link, text, room); });
}

void make_absolute(std::string_view path, Path& absolute) {
  absolute.assign();
  if (!path.starts_with('/')) {
    absolute.read_from([](char* text, size_t room) { return sys(SYS_getcwd, text, room); });
    if (!absolute.view().ends_with('/')) absolute.add('/');
  }
  while (path.starts_with("./")) path.remove_prefix(2);
  absolute.add(path);
}

long read_file(const char* path, std::span<char> text) {
  const long file = sys(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return file;
  const long size = sys(SYS_read, file, text.data(), text.size() - 1);
  sys(SYS_close, file);
  text[size > 0 ? size : 0] = '\0';
  return size;
}

long make_folders(const Path& path) {
  const uint64_t mode = 0777 & ~g_user_umask;
  long result = sys(SYS_mkdirat, AT_FDCWD, path.c_str(), mode);
  if (result == -ENOENT) {
    static Path ancestor;  // too large for a signal handler's stack
    ancestor.assign();
    for (const char letter : path.view()) {
      if (letter == '/' && !ancestor.empty()) {
        result = sys(SYS_mkdirat, AT_FDCWD, ancestor.c_str(), mode);
        if (result < 0 && result != -EEXIST) return result;
      }
      ancestor.add(letter);
    }
    result = sys(SYS_mkdirat, AT_FDCWD, path.c_str(), mode);
  }
  return result == -EEXIST ? 0 : result;
}

long create_file(const char* path, int mode) {
  mode &= ~g_user_umask;
  const long file = sys(SYS_openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_EXCL | O_NOFOLLOW | O_CLOEXEC, mode);
  if (file >= 0) sys(SYS_fchmod, file, mode);  // whatever the program's umask has taken away
  return file;
}

long write_all(long descriptor, std::string_view bytes) {
  const SignalsBlocked blocked;
  SignalSet pending = 0;
  sys(SYS_rt_sigpending, &pending, sizeof pending);
  while (!bytes.empty()) {
    const long written = sys(SYS_write, descriptor, bytes.data(), bytes.size());
    if (written < 0) {
      const int raised = written == -EPIPE ? SIGPIPE : written == -EFBIG ? SIGXFSZ : 0;
      if (raised != 0 && (pending & signal_bit(raised)) == 0) take_pending_signal(raised, nullptr);
      return written;
    }
    bytes.remove_prefix(written);
  }
  return 0;
}

long write_new_file(const char* path, int mode, std::string_view bytes) {
  const long file = create_file(path, mode);
  if (file < 0) return file;
  const long result = write_all(file, bytes);
  sys(SYS_close, file);
  return result;
}

void remove_file(const char* path) { sys(SYS_unlinkat, AT_FDCWD, path, 0); }

}  // namespace hperf::agent
