#include "collector/model/value.h"

#include <fmt/format.h>

#include "collector/support/units.h"

namespace hperf {
inline namespace model {

Value operator+(const Value& a, const Value& b) {
  if (!a.known() || !b.known()) return a.known() ? a : b;
  const auto low = [](const Value& value) { return value.standing > Standing::kSampled ? value.low : value.amount; };
  const auto high = [](const Value& value) { return value.standing > Standing::kSampled ? value.high : value.amount; };
  return {a.amount + b.amount, std::max(a.standing, b.standing), low(a) + low(b), high(a) + high(b)};
}

std::string format_amount(Amount amount, Unit unit) {
  switch (unit) {
    case Unit::kCount: break;
    case Unit::kNanoseconds: return format_duration(static_cast<double>(amount));
    case Unit::kBytes: return format_bytes(static_cast<double>(amount));
    case Unit::kRatio: return fmt::format("{:.2f}", static_cast<double>(amount));
    case Unit::kShare: return format_percent(static_cast<double>(amount));
  }
  return format_count(std::llround(amount));
}

std::string format_value(const Value& value, Unit unit) {
  switch (value.standing) {
    case Standing::kAbsent: break;
    case Standing::kExact: return format_amount(value.amount, unit);
    case Standing::kEstimated: return "~" + format_amount(value.amount, unit);
    case Standing::kSampled: return "≈" + format_amount(value.amount, unit);
    case Standing::kAtMost: return "<" + format_amount(value.high, unit);
    case Standing::kAtLeast: return "≥" + format_amount(value.low, unit);
    case Standing::kRange: return format_amount(value.low, unit) + ".." + format_amount(value.high, unit);
  }
  return kMissing;
}

std::optional<double> parse_amount(std::string_view text, Unit unit) {
  switch (unit) {
    case Unit::kCount: break;
    case Unit::kNanoseconds: return parse_duration(text);
    case Unit::kBytes: return parse_bytes(text);
    case Unit::kRatio: return parse_decimal(text);
    case Unit::kShare: return parse_percent(text);
  }
  return parse_count(text);
}

const char* describe_amount(Unit unit) {
  switch (unit) {
    case Unit::kCount: break;
    case Unit::kNanoseconds: return "a time such as 2.5ms";
    case Unit::kBytes: return "a size such as 64KiB";
    case Unit::kRatio: return "a number such as 1.5";
    case Unit::kShare: return "a share such as 5%";
  }
  return "a count such as 1000";
}

}  // namespace model
}  // namespace hperf
