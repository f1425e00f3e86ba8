// Fast output of JSON text into a report that appears whole or not at all, and never in place of another file.
#pragma once

#include <charconv>
#include <concepts>
#include <cstring>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "collector/collect/descriptor.h"

namespace hperf {

inline constexpr std::string_view kReportSuffix = ".hperf.json";
inline constexpr char kReportStart[] = R"({"filetype":"hperf-report",)";
// A report is written as `<its name>.part`. The next collector of an interrupted recording writes over it.
inline constexpr std::string_view kPartSuffix = ".part";

// With quotes. Invalid UTF-8 becomes U+FFFD.
std::string json_string(std::string_view text);

struct Quoted {
  std::string_view text;
};

struct WallTime {
  int64_t ns;  // not negative
};

// Failures throw InputError.
class ReportFile {
 public:
  explicit ReportFile(std::filesystem::path path);
  ReportFile(const ReportFile&) = delete;
  ReportFile& operator=(const ReportFile&) = delete;
  ~ReportFile();

  // It replaces only a report that holds `identity` near its start: one that an interrupted collector of the same image
  // wrote, with times of its own.
  void commit(std::string_view identity);

  [[gnu::always_inline]] ReportFile& operator<<(std::string_view json) {
    if (json.size() > kBufferBytes - used_) return write_past_buffer(json);
    std::memcpy(buffer_.get() + used_, json.data(), json.size());
    used_ += json.size();
    return *this;
  }

  template <size_t kSize>
  [[gnu::always_inline]] ReportFile& operator<<(const char (&json)[kSize]) {
    return *this << std::string_view(json, kSize - 1);
  }

  template <std::integral Integer>
  ReportFile& operator<<(Integer number) {
    char* start = buffer_.get() + used_;
    used_ += std::to_chars(start, start + kMaxDigits, number).ptr - start;
    if (used_ > kBufferBytes) flush();
    return *this;
  }

  ReportFile& operator<<(Quoted text);
  ReportFile& operator<<(WallTime time);

 private:
  // Whole, aligned blocks cost the kernel 40% less to write. A number may run over, into kMaxDigits spare bytes.
  static constexpr size_t kBufferBytes = size_t{128} * 1024;
  static constexpr size_t kMaxDigits = 24;

  ReportFile& write_past_buffer(std::string_view bytes);
  void flush();
  [[noreturn]] void fail(int error) const;

  std::filesystem::path path_;
  std::string part_path_;
  Descriptor file_;
  std::unique_ptr<char[]> buffer_;
  size_t used_ = 0;
  int64_t last_second_ = -1;
  std::string last_second_json_;
};

}  // namespace hperf
