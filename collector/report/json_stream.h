// Private to collector/input: it brings in simdjson.
#pragma once

#include <simdjson.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collector/report/json_scanner.h"

namespace hperf::report {

// A parsed value that knows its key, so that a value of the wrong type gets a clear InputError.
// A missing member reads as null.
class JsonValue {
 public:
  JsonValue(std::optional<simdjson::dom::element> element, std::string_view key) : element_(element), key_(key) {}

  bool is_null() const { return !element_ || element_->is_null(); }
  JsonValue operator[](std::string_view key) const;
  std::vector<JsonValue> items() const;  // Of null: none.
  std::vector<JsonValue> members() const;
  std::string_view key() const { return key_; }

  int64_t integer() const;
  int64_t amount() const;  // An integer that is not negative.
  std::optional<int64_t> maybe_integer() const { return is_null() ? std::nullopt : std::optional(integer()); }
  std::optional<int64_t> maybe_amount() const { return is_null() ? std::nullopt : std::optional(amount()); }
  uint64_t address() const;
  double number() const;
  int64_t time() const;
  bool flag() const;              // Of null: false.
  std::string_view text() const;  // Of null: empty.
  std::string string() const { return std::string(text()); }
  // A list of integers from -1 up, in which null reads as -1.
  std::vector<int64_t> column() const;

  [[noreturn]] void fail(std::string_view wanted) const;

 private:
  template <typename T>
  T as(std::string_view wanted) const;

  std::optional<simdjson::dom::element> element_;
  std::string_view key_;
};

// Reads a file from start to end, parsing only the values asked for. A JsonValue is valid until the next read.
class JsonStream {
 public:
  // It spends of `memory` what a reader may make of each value.
  JsonStream(const std::filesystem::path& path, MemoryAllowance& memory);

  // Calls `read` with each key of the object that comes next. It must consume the value, or return false to stop.
  // Null counts as an empty object, and below as an empty list.
  bool members(std::string_view key, const std::function<bool(const std::string&)>& read);
  void items(std::string_view key, const std::function<void(const JsonValue&)>& read);
  // For a list of which little is kept: `read` itself spends what it keeps.
  void passing_items(std::string_view key, const std::function<void(const JsonValue&)>& read);
  JsonValue value(std::string_view key) { return parse(scanner_.value(), key, Use::kKept); }
  MemoryAllowance& memory() { return memory_; }
  JsonScanner& scanner() { return scanner_; }

 private:
  enum class Use : uint8_t { kKept, kPassing };

  JsonValue parse(std::string_view text, std::string_view key, Use use);
  void read_items(std::string_view key, const std::function<void(const JsonValue&)>& read, Use use);
  bool open(char bracket, std::string_view key);

  MemoryAllowance& memory_;
  JsonScanner scanner_;
  simdjson::dom::parser parser_;
};

}  // namespace hperf::report
