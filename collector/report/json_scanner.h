#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "collector/report/allowance.h"

struct gzFile_s;

namespace hperf::report {

// Cuts a JSON file, gzipped or not, into pieces for a parser. A parser alone would need several times the file's
// size in memory, and most commands want none of the events that make up nearly all of it: this skips them far
// faster than a streaming library does (docs/architecture.md).
// Failures throw InputError, without the file's name.
class JsonScanner {
 public:
  // What it reads adds to `memory`.
  JsonScanner(const std::filesystem::path& path, MemoryAllowance& memory);

  // The first character of the next token.
  char peek();
  // Steps over the next token if it is `token`.
  bool take(char token);
  void expect(char token);
  void expect_end();

  // The text of the next value, valid until the next call. Only its brackets and quotes have been checked.
  std::string_view value();
  void skip_value();

 private:
  struct Nest;

  bool skip_space();
  bool refill();
  void scan_value();
  bool scan_nest(Nest& nest);
  [[noreturn]] void fail_truncated() const;

  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  MemoryAllowance& memory_;
  std::string buffer_;
  size_t position_ = 0;
  size_t end_ = 0;
  size_t kept_ = std::string::npos;  // Where the value being collected starts.
  uint64_t file_bytes_ = 0;          // 0 for a pipe.
  uint64_t bytes_read_ = 0;
  uint64_t earned_ = 0;
};

}  // namespace hperf::report
