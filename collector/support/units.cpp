#include "collector/support/units.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <initializer_list>

namespace hperf {
inline namespace support {
namespace {

struct Scale {
  const char* name;
  double size;
};

// Three significant digits, in the first unit that keeps the number under 1,000.
std::string format_scaled(double value, std::initializer_list<Scale> units) {
  const Scale* unit = units.begin();
  while (unit + 1 != units.end() && std::abs(value) / unit->size >= 999.5) ++unit;
  const double size = std::abs(value) / unit->size;
  const int decimals = unit == units.begin() || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f} {}", value / unit->size, decimals, unit->name);
}

std::optional<double> parse_scaled(std::string_view text, std::initializer_list<Scale> units) {
  double value = 0;
  const char* end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || !std::isfinite(value) || value < 0) return std::nullopt;
  const std::string name(std::find_if(rest, end, [](char letter) { return letter != ' '; }), end);
  for (const Scale& unit : units) {
    if (strcasecmp(name.c_str(), unit.name) == 0) return value * unit.size;
  }
  return std::nullopt;
}

}  // namespace

std::string format_duration(double ns) { return format_scaled(ns, {{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}}); }

std::string format_bytes(double bytes) {
  return format_scaled(bytes, {{"B", 1}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}});
}

std::string format_count(int64_t count) {
  return fmt::format("{}{}", count < 0 ? "-" : "",
                     fmt::group_digits(count < 0 ? 0 - static_cast<uint64_t>(count) : static_cast<uint64_t>(count)));
}

std::string format_percent(double share) { return fmt::format("{:.1f}%", share * 100); }

std::string count_of(int64_t count, std::string_view noun) {
  const char* plural = noun.ends_with('s') || noun.ends_with("ch") ? "es" : "s";
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : plural);
}

std::optional<double> parse_duration(std::string_view text) {
  return parse_scaled(text, {{"", 1}, {"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}});
}

std::optional<double> parse_bytes(std::string_view text) {
  return parse_scaled(
      text,
      {{"", 1}, {"B", 1}, {"kB", 1e3}, {"MB", 1e6}, {"GB", 1e9}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}});
}

std::optional<double> parse_decimal(std::string_view text) { return parse_scaled(text, {{"", 1}}); }

std::optional<double> parse_count(std::string_view text) {
  // "1.000" is a thousand to half the world, and a count has no fraction.
  if (text.find('.') != std::string_view::npos) return std::nullopt;
  return parse_decimal(text);
}

std::optional<double> parse_percent(std::string_view text) { return parse_scaled(text, {{"%", 0.01}}); }

}  // namespace support
}  // namespace hperf
