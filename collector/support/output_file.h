#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

namespace hperf {
inline namespace support {

// A file that appears whole or not at all: it is written under a temporary name and renamed by `commit`.
// One that is replaced passes its permissions on.
// An empty path or "-" means stdout; links, devices and pipes are written in place. Failures throw InputError.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::string path_;
  std::string temporary_;
  std::FILE* file_ = nullptr;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace support
}  // namespace hperf
