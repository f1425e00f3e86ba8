#include "collector/support/output_file.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>
#include <utility>

#include "collector/support/error.h"

namespace hperf {

OutputFile::OutputFile(const std::filesystem::path& path) : path_(path) {
  if (path_.empty() || path_ == "-") {
    path_ = "the standard output";
    file_ = stdout;
    return;
  }
  std::error_code ignored;
  const auto status = std::filesystem::symlink_status(path, ignored);
  if (exists(status) && !is_regular_file(status)) {
    file_ = std::fopen(path_.c_str(), "we");
  } else {
    temporary_ = path.parent_path() / (".hperf-" + std::to_string(std::random_device()()) + ".tmp");
    file_ = std::fopen(temporary_.c_str(), "wxe");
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

}  // namespace hperf
