// The little that the agent does with files.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <span>
#include <string_view>

#include "agent/base/fixed_text.h"

namespace hperf::agent {

// All zero for a file that is not there.
struct FileId {
  uint64_t device = 0;
  uint64_t inode = 0;
  bool operator==(const FileId&) const = default;
};

bool read_status(const char* path, struct stat& status);
FileId id_of_path(const char* path);
FileId id_of_descriptor(int descriptor);
bool has_entries(const char* folder);

bool read_link(const char* link, Path& target);
void make_absolute(std::string_view path, Path& absolute);

// That of the user who started the run. The program may have changed its own since.
inline uint64_t g_user_umask;

// These return 0 or more, or -errno.
// Reads as much as fits before a closing zero byte.
long read_file(const char* path, std::span<char> text);
long make_folders(const Path& path);
// Fails on anything that is there already, a symbolic link too.
long create_file(const char* path, int mode);
// Raises neither SIGPIPE nor SIGXFSZ.
long write_all(long descriptor, std::string_view bytes);
long write_new_file(const char* path, int mode, std::string_view bytes);

void remove_file(const char* path);

}  // namespace hperf::agent
