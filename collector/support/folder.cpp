#include "collector/support/folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "collector/support/error.h"

namespace hperf {
inline namespace support {

std::vector<std::string> names_in(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  return names;
}

int64_t written_ns(const std::filesystem::path& path) {
  struct stat status {};
  stat(path.c_str(), &status);
  return status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
}

std::string start_of_file(const std::filesystem::path& path) {
  // It owns the descriptor, and is null for that of a failed call.
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(
      gzdopen(open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK), "rb"), gzclose);
  std::string bytes(4096, '\0');
  bytes.resize(std::max(0, gzread(file.get(), bytes.data(), bytes.size())));
  return bytes;
}

std::filesystem::path create_new_folder(const std::filesystem::path& parent, const std::string& stem,
                                        bool plain_first) {
  for (int number = 1;; ++number) {
    std::filesystem::path path = parent / (number == 1 && plain_first ? stem : fmt::format("{}-{}", stem, number));
    if (mkdir(path.c_str(), 0777) == 0) return path;
    if (errno != EEXIST) throw InputError(fmt::format("cannot create {}: {}", path.native(), std::strerror(errno)));
  }
}

}  // namespace support
}  // namespace hperf
