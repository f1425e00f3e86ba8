#include "collector/report/json_stream.h"

#include <fmt/format.h>

#include <cmath>

#include "collector/report/limits.h"
#include "collector/support/error.h"

namespace hperf::report {
namespace {

constexpr size_t kBatchBytes = 64 << 10;
constexpr int64_t kSecond = 1'000'000'000;
constexpr int64_t kLastSecond = 9'000'000'000;  // Later ones do not fit in 64 bits of nanoseconds.

struct Footprint {
  uint64_t while_parsed;
  uint64_t kept;
};

// From the punctuation alone, so that it is known before the parser takes anything. An object may become a Function.
Footprint footprint_of(std::string_view text) {
  uint64_t values = 1, objects = 0, spaces = 0;
  bool in_string = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    at += letter == '\\';
    in_string ^= letter == '"';
    if (in_string) continue;
    values += letter == ',' || letter == '[';
    objects += letter == '{';
    spaces += letter == ' ' || letter == '\t';
  }
  return {3 * text.size() + 64 * values, 3 * (text.size() - spaces) + 32 * values + 600 * objects};
}

}  // namespace

void JsonValue::fail(std::string_view wanted) const {
  if (!element_) throw InputError(fmt::format("\"{}\" is missing", key_));
  throw InputError(fmt::format("\"{}\" has {:.40} where {} belongs", key_, simdjson::minify(*element_), wanted));
}

template <typename T>
T JsonValue::as(std::string_view wanted) const {
  T result{};
  if (!element_ || element_->get(result) != simdjson::SUCCESS) fail(wanted);
  return result;
}

JsonValue JsonValue::operator[](std::string_view key) const {
  simdjson::dom::element member;
  if (is_null() || as<simdjson::dom::object>("an object")[key].get(member) != simdjson::SUCCESS)
    return {std::nullopt, key};
  return {member, key};
}

std::vector<JsonValue> JsonValue::items() const {
  std::vector<JsonValue> result;
  if (is_null()) return result;
  const auto list = as<simdjson::dom::array>("a list");
  result.reserve(list.size());
  for (const simdjson::dom::element item : list) result.emplace_back(item, key_);
  return result;
}

std::vector<JsonValue> JsonValue::members() const {
  std::vector<JsonValue> result;
  if (is_null()) return result;
  for (const auto member : as<simdjson::dom::object>("an object")) result.emplace_back(member.value, member.key);
  return result;
}

int64_t JsonValue::integer() const {
  int64_t result = 0;
  if (element_ && element_->get(result) == simdjson::SUCCESS) return result;
  // Tools that hold every number as a double write 1000000 as 1e6 or 1000000.0.
  const auto real = as<double>("a whole number");
  if (std::abs(real) > kMaxMagnitude || real != std::trunc(real)) fail("a whole number of at most 19 digits");
  return static_cast<int64_t>(real);
}

int64_t JsonValue::amount() const {
  const int64_t result = integer();
  if (result < 0) fail("a number that is not negative");
  return result;
}

uint64_t JsonValue::address() const {
  uint64_t result = 0;
  return element_ && element_->get(result) == simdjson::SUCCESS ? result : static_cast<uint64_t>(integer());
}

double JsonValue::number() const {
  const auto result = as<double>("a number");
  if (std::abs(result) > kMaxMagnitude) fail("a number of at most 19 digits");
  return result;
}

int64_t JsonValue::time() const {
  if (is_null()) fail("a time");
  const int64_t seconds = (*this)["sec"].amount();
  const int64_t nanoseconds = (*this)["nsec"].amount();
  if (seconds > kLastSecond || nanoseconds >= kSecond) fail("a time");
  return seconds * kSecond + nanoseconds;
}

bool JsonValue::flag() const { return !is_null() && as<bool>("true or false"); }

std::string_view JsonValue::text() const { return is_null() ? std::string_view() : as<std::string_view>("text"); }

std::vector<int64_t> JsonValue::column() const {
  const auto list = as<simdjson::dom::array>("a list");
  std::vector<int64_t> values;
  values.reserve(list.size());
  for (const simdjson::dom::element element : list) {
    const JsonValue item(element, key_);
    values.push_back(item.maybe_integer().value_or(-1));
    if (values.back() < -1) item.fail("a number that is not negative");
  }
  return values;
}

JsonStream::JsonStream(const std::filesystem::path& path, MemoryAllowance& memory)
    : memory_(memory), scanner_(path, memory) {
  if (parser_.allocate(kBatchBytes, kMaxJsonNesting) != simdjson::SUCCESS) throw std::bad_alloc();
}

JsonValue JsonStream::parse(std::string_view text, std::string_view key, Use use) {
  if (use == Use::kKept || text.size() > 2 * kBatchBytes) {
    const Footprint footprint = footprint_of(text);
    if (use == Use::kKept) memory_.spend(footprint.kept);
    memory_.require(footprint.while_parsed);
  }
  simdjson::dom::element element;
  switch (parser_.parse(text.data(), text.size()).get(element)) {
    case simdjson::SUCCESS: return {element, key};
    case simdjson::MEMALLOC: throw std::bad_alloc();
    case simdjson::DEPTH_ERROR:
      throw InputError(fmt::format("it is nested deeper than the limit of {} levels", kMaxJsonNesting));
    case simdjson::UTF8_ERROR: throw InputError(fmt::format("\"{}\" holds text that is not UTF-8", key));
    default: throw InputError(fmt::format("it is not valid JSON, in \"{}\"", key));
  }
}

bool JsonStream::open(char bracket, std::string_view key) {
  if (scanner_.take(bracket)) return !scanner_.take(bracket == '[' ? ']' : '}');
  const JsonValue other = value(key);
  if (!other.is_null()) other.fail(bracket == '[' ? "a list" : "an object");
  return false;
}

bool JsonStream::members(std::string_view key, const std::function<bool(const std::string&)>& read) {
  if (!open('{', key)) return true;
  do {
    if (scanner_.peek() != '"') scanner_.expect('"');
    const std::string name = value(key).string();
    scanner_.expect(':');
    if (!read(name)) return false;
  } while (scanner_.take(','));
  scanner_.expect('}');
  return true;
}

void JsonStream::items(std::string_view key, const std::function<void(const JsonValue&)>& read) {
  read_items(key, read, Use::kKept);
}

void JsonStream::passing_items(std::string_view key, const std::function<void(const JsonValue&)>& read) {
  read_items(key, read, Use::kPassing);
}

void JsonStream::read_items(std::string_view key, const std::function<void(const JsonValue&)>& read, Use use) {
  std::string batch;
  for (bool more = open('[', key); more;) {
    batch += batch.empty() ? '[' : ',';
    batch += scanner_.value();
    more = scanner_.take(',');
    if (!more) scanner_.expect(']');
    if (more && batch.size() < kBatchBytes) continue;
    batch += ']';
    for (const JsonValue& item : parse(batch, key, use).items()) read(item);
    batch.clear();
  }
}

}  // namespace hperf::report
