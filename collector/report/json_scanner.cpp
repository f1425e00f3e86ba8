#include "collector/report/json_scanner.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "collector/report/limits.h"
#include "collector/support/error.h"
#include "collector/support/units.h"

namespace hperf::report {
namespace {

constexpr size_t kReadBytes = 128 << 10;
constexpr size_t kBlockBytes = 128;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

bool is_space(char letter) { return letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t'; }

void check_size(uint64_t bytes) {
  if (bytes > kMaxReportBytes) throw InputError("it is larger than the limit of " + format_bytes(kMaxReportBytes));
}

}  // namespace

// Progress through a string, list or object. Brackets of the other kind balance inside it, so they are not counted.
struct JsonScanner::Nest {
  char opener;
  char closer;
  int depth = 0;
  bool in_string = false;
  bool escaped = false;

  // Passes a block that holds nothing of interest but quotes. The loop has no branch, so compilers vectorise it.
  bool pass_block(const char* block) {
    uint8_t quotes = 0;
    uint8_t special = 0;
    for (size_t at = 0; at < kBlockBytes; ++at) {
      quotes += block[at] == '"';
      special += static_cast<uint8_t>(block[at] == opener) + static_cast<uint8_t>(block[at] == closer) +
                 static_cast<uint8_t>(block[at] == '\\');
    }
    if (special != 0) return false;
    in_string ^= quotes % 2 == 1;
    return true;
  }

  // Tells whether this character ends the value.
  bool pass(char letter) {
    if (escaped) {
      escaped = false;
    } else if (letter == '"') {
      in_string = !in_string;
      return !in_string && depth == 0;
    } else if (in_string) {
      escaped = letter == '\\';
    } else if (letter == opener && ++depth > kMaxJsonNesting) {
      throw InputError(fmt::format("it is nested deeper than the limit of {} levels", kMaxJsonNesting));
    } else if (letter == closer) {
      return --depth == 0;
    }
    return false;
  }
};

JsonScanner::JsonScanner(const std::filesystem::path& path, MemoryAllowance& memory)
    : file_(gzopen(path.c_str(), "rbe"), gzclose), memory_(memory) {
  if (!file_) throw InputError(std::strerror(errno));
  std::error_code error;
  const uint64_t size = file_size(path, error);
  if (!error) check_size(file_bytes_ = size);
  if (!refill()) throw InputError("it is empty");
  if (buffer_.starts_with(kByteOrderMark)) position_ = kByteOrderMark.size();
}

bool JsonScanner::refill() {
  const size_t kept = kept_ == std::string::npos ? 0 : end_ - kept_;
  if (kept > kMaxValueBytes) throw InputError("one value is larger than the limit of " + format_bytes(kMaxValueBytes));
  memory_.require(2 * kept);
  if (kept > 0 && kept_ > 0) std::memmove(buffer_.data(), buffer_.data() + kept_, kept);
  if (kept_ != std::string::npos) kept_ = 0;
  if (buffer_.size() < kept + kReadBytes) buffer_.resize(kept + kReadBytes);
  const int count = gzread(file_.get(), buffer_.data() + kept, kReadBytes);
  int status = Z_OK;
  if (count <= 0) gzerror(file_.get(), &status);
  if (status == Z_BUF_ERROR) fail_truncated();
  if (status != Z_OK) throw InputError(status == Z_ERRNO ? std::strerror(errno) : "its gzip data is damaged");
  position_ = kept;
  end_ = kept + count;
  bytes_read_ += count;
  check_size(bytes_read_);
  // A pipe has no offset, and so no limit but that on unpacked bytes.
  const uint64_t packed_bytes = std::min(static_cast<uint64_t>(gzoffset(file_.get())), bytes_read_);
  const uint64_t due =
      std::min(kMemoryPerByte * bytes_read_, kMemoryPerGzippedByte * std::max(file_bytes_, packed_bytes));
  memory_.earn(due - std::exchange(earned_, due));
  if (bytes_read_ > kGzipRatioFromBytes && bytes_read_ / kMaxGzipRatio > packed_bytes) {
    throw InputError(fmt::format("it unpacks to more than the limit of {} times its size", kMaxGzipRatio));
  }
  return count > 0;
}

void JsonScanner::fail_truncated() const {
  throw InputError("it is truncated: it ends in mid-document after " +
                   count_of(static_cast<int64_t>(bytes_read_), "byte"));
}

bool JsonScanner::skip_space() {
  while (position_ < end_ || refill()) {
    if (!is_space(buffer_[position_])) return true;
    ++position_;
  }
  return false;
}

char JsonScanner::peek() {
  if (!skip_space()) fail_truncated();
  return buffer_[position_];
}

bool JsonScanner::take(char token) {
  if (peek() != token) return false;
  ++position_;
  return true;
}

void JsonScanner::expect(char token) {
  if (take(token)) return;
  throw InputError(
      fmt::format("it is not valid JSON: expected '{}' at byte {}", token, bytes_read_ - end_ + position_));
}

void JsonScanner::expect_end() {
  if (skip_space()) throw InputError("more text follows the report; a file holds one thread's report");
}

bool JsonScanner::scan_nest(Nest& nest) {
  const char* text = buffer_.data();
  size_t at = position_;
  while (at < end_) {
    if (nest.depth > 0 && !nest.escaped && at + kBlockBytes <= end_ && nest.pass_block(text + at)) {
      at += kBlockBytes;
      continue;
    }
    for (const size_t stop = std::min(end_, at + kBlockBytes); at < stop;) {
      if (nest.pass(text[at++])) {
        position_ = at;
        return true;
      }
    }
  }
  position_ = at;
  return false;
}

void JsonScanner::scan_value() {
  const char first = buffer_[position_];
  if (first == '[' || first == '{' || first == '"') {
    Nest nest{first, first == '[' ? ']' : '}'};
    while (!scan_nest(nest)) {
      if (!refill()) fail_truncated();
    }
    return;
  }
  for (;; ++position_) {
    if (position_ == end_ && !refill()) fail_truncated();
    const char letter = buffer_[position_];
    if (is_space(letter) || letter == ',' || letter == ']' || letter == '}' || letter == '\0') return;
  }
}

std::string_view JsonScanner::value() {
  peek();
  kept_ = position_;
  scan_value();
  const size_t start = std::exchange(kept_, std::string::npos);
  return {buffer_.data() + start, position_ - start};
}

void JsonScanner::skip_value() {
  peek();
  scan_value();
}

}  // namespace hperf::report
