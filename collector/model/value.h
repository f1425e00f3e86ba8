// A number with how far it can be trusted, and the one place that marks it for the reader.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>

namespace hperf {
inline namespace model {

enum class Unit : uint8_t { kCount, kNanoseconds, kBytes, kRatio, kShare };

// Whether its amounts are whole numbers.
constexpr bool is_whole(Unit unit) { return unit != Unit::kRatio && unit != Unit::kShare; }

// Holds any 64-bit integer exactly, and fractions too.
using Amount = long double;

enum class Standing : uint8_t {
  kAbsent,     // "-": it was not measured.
  kExact,      // "1.25 ms"
  kEstimated,  // "~1.25 ms": every call was counted, but only some were timed.
  kSampled,    // "≈1.25 ms": a share of samples.
  kAtMost,     // "<25 ns": only `high` is sure.
  kAtLeast,    // "≥1,000": only `low` is sure.
  kRange,      // "10 ns..40 ns": from `low` to `high`.
};

struct Value {
  Amount amount = 0;  // Of a bound or a range, the best guess.
  Standing standing = Standing::kAbsent;
  Amount low = 0;
  Amount high = 0;

  static Value exact(Amount amount) { return {amount, Standing::kExact}; }
  static Value measured(std::optional<Amount> amount, bool estimated = false) {
    return amount ? Value{*amount, estimated ? Standing::kEstimated : Standing::kExact} : Value{};
  }
  static Value range(Amount guess, Amount low, Amount high) { return {guess, Standing::kRange, low, high}; }
  // A single call that is shorter than its hooks overlaps them, so its figure is noise.
  static Value of_one_call(std::optional<Amount> ns, bool estimated, double hook_ns) {
    return ns && *ns < hook_ns ? Value{*ns, Standing::kAtMost, 0, hook_ns} : measured(ns, estimated);
  }

  bool known() const { return standing != Standing::kAbsent; }
  int64_t rounded() const { return std::llround(amount); }
};

// It has the standing of the less certain part.
Value operator+(const Value& a, const Value& b);

inline constexpr const char* kMissing = "-";

std::string format_amount(Amount amount, Unit unit);
std::string format_value(const Value& value, Unit unit);

// Reads a limit as a person writes it, such as "2.5ms".
std::optional<double> parse_amount(std::string_view text, Unit unit);
// What `parse_amount` takes: "a time such as 2.5ms".
const char* describe_amount(Unit unit);

}  // namespace model
}  // namespace hperf
