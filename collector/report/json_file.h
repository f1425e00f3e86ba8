// JSON text, into a file that appears whole or not at all, and never in place of another. Every profiled process waits
// for this at its end, so callers splice literals: a streaming library is several times slower (docs/architecture.md).
#pragma once

#include <charconv>
#include <concepts>
#include <cstring>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "collector/support/descriptor.h"
#include "collector/support/gzip.h"

namespace hperf::report {

// A file is written as `<its name>.part`. The next collector of an interrupted recording writes over it.
inline constexpr std::string_view kPartSuffix = ".part";

// With quotes. Invalid UTF-8 becomes U+FFFD.
std::string json_string(std::string_view text);

struct Quoted {
  std::string_view text;
};

struct WallTime {
  int64_t ns;  // not negative
};

// A name that ends in ".gz" gets gzip. Failures throw InputError.
class JsonFile {
 public:
  explicit JsonFile(std::filesystem::path path);
  JsonFile(const JsonFile&) = delete;
  JsonFile& operator=(const JsonFile&) = delete;
  ~JsonFile();

  // `may_replace` is asked only if a file is in the way.
  void commit(const std::function<bool()>& may_replace);

  [[gnu::always_inline]] JsonFile& operator<<(std::string_view json) {
    if (json.size() > kBufferBytes - used_) return write_past_buffer(json);
    std::memcpy(buffer_.get() + used_, json.data(), json.size());
    used_ += json.size();
    return *this;
  }

  template <size_t kSize>
  [[gnu::always_inline]] JsonFile& operator<<(const char (&json)[kSize]) {
    return *this << std::string_view(json, kSize - 1);
  }

  template <std::integral Integer>
  JsonFile& operator<<(Integer number) {
    char* start = buffer_.get() + used_;
    used_ += std::to_chars(start, start + kMaxDigits, number).ptr - start;
    if (used_ > kBufferBytes) flush();
    return *this;
  }

  template <std::integral Integer>
  JsonFile& operator<<(const std::optional<Integer>& number) {
    return number ? *this << *number : *this << "null";
  }

  JsonFile& operator<<(Quoted text);
  JsonFile& operator<<(WallTime time);

 private:
  // Whole, aligned blocks cost the kernel 40% less to write. A number may run over, into kMaxDigits spare bytes.
  static constexpr size_t kBufferBytes = size_t{128} * 1024;
  static constexpr size_t kMaxDigits = 24;

  JsonFile& write_past_buffer(std::string_view bytes);
  void flush();
  void write_out(std::string_view bytes);
  [[noreturn]] void fail(int error) const;

  std::filesystem::path path_;
  std::string part_path_;
  Descriptor file_;
  std::optional<Gzip> gzip_;
  std::unique_ptr<char[]> buffer_;
  size_t used_ = 0;
  int64_t last_second_ = -1;
  std::string last_second_json_;
};

}  // namespace hperf::report
