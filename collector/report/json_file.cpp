#include "collector/report/json_file.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "collector/support/error.h"

namespace hperf::report {
namespace {

// In blocks without an early exit, which compilers vectorise: signatures come by the megabyte.
bool needs_no_escapes(std::string_view text) {
  constexpr size_t kBlock = 32;
  const auto is_special = [](signed char byte) { return (byte < ' ') | (byte == '"') | (byte == '\\'); };
  for (; text.size() >= kBlock; text.remove_prefix(kBlock)) {
    unsigned char found = 0;
    for (size_t i = 0; i < kBlock; ++i) found |= is_special(text[i]);
    if (found != 0) return false;
  }
  return std::none_of(text.begin(), text.end(), is_special);
}

int create_part(const std::string& path) {
  constexpr int kFlags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
  const int file = open(path.c_str(), kFlags, 0666);
  return file < 0 && errno == EEXIST && unlink(path.c_str()) == 0 ? open(path.c_str(), kFlags, 0666) : file;
}

}  // namespace

std::string json_string(std::string_view text) {
  if (needs_no_escapes(text)) return fmt::format("\"{}\"", text);
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

JsonFile::JsonFile(std::filesystem::path path)
    : path_(std::move(path)),
      part_path_(fmt::format("{}{}", path_.native(), kPartSuffix)),
      file_(create_part(part_path_)) {
  if (!file_.is_open()) fail(errno);
  buffer_ = std::make_unique_for_overwrite<char[]>(kBufferBytes + kMaxDigits);
  if (path_.native().ends_with(kGzipSuffix)) gzip_.emplace([this](std::string_view bytes) { write_out(bytes); });
}

JsonFile::~JsonFile() {
  if (!part_path_.empty()) unlink(part_path_.c_str());
}

void JsonFile::fail(int error) const {
  throw InputError(fmt::format("cannot write {}: {}", path_.native(), std::strerror(error)));
}

void JsonFile::write_out(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file_.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail(errno);
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

void JsonFile::flush() {
  const size_t size = std::min(used_, kBufferBytes);
  gzip_ ? gzip_->write({buffer_.get(), size}) : write_out({buffer_.get(), size});
  used_ -= size;
  std::memcpy(buffer_.get(), buffer_.get() + size, used_);
}

JsonFile& JsonFile::write_past_buffer(std::string_view bytes) {
  while (!bytes.empty()) {
    if (used_ == kBufferBytes) flush();
    const size_t copied = bytes.copy(buffer_.get() + used_, kBufferBytes - used_);
    used_ += copied;
    bytes.remove_prefix(copied);
  }
  return *this;
}

JsonFile& JsonFile::operator<<(Quoted text) {
  if (text.text.empty()) return *this << "\"\"";
  return needs_no_escapes(text.text) ? *this << "\"" << text.text << "\"" : *this << json_string(text.text);
}

JsonFile& JsonFile::operator<<(WallTime time) {
  constexpr int64_t kSecond = 1'000'000'000;
  if (time.ns / kSecond != last_second_) {
    last_second_ = time.ns / kSecond;
    last_second_json_ = fmt::format(R"({{"sec":{},"nsec":)", last_second_);
  }
  return *this << last_second_json_ << uint32_t(time.ns % kSecond) << "}";
}

void JsonFile::commit(const std::function<bool()>& may_replace) {
  flush();
  if (gzip_) gzip_->finish();
  if (!file_.close()) fail(errno);
  if (renameat2(AT_FDCWD, part_path_.c_str(), AT_FDCWD, path_.c_str(), RENAME_NOREPLACE) == 0) {
    part_path_.clear();
    return;
  }
  if (link(part_path_.c_str(), path_.c_str()) == 0) return;  // NFS has no RENAME_NOREPLACE
  const int error = errno;
  if (!may_replace()) fail(error);
  if (rename(part_path_.c_str(), path_.c_str()) != 0) fail(errno);
  part_path_.clear();
}

}  // namespace hperf::report
