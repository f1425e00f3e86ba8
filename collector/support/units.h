#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hperf {
inline namespace support {

std::string format_duration(double ns);                      // "850 ns", "1.25 ms", "12.0 s"
std::string format_bytes(double bytes);                      // "512 B", "1.50 KiB"
std::string format_count(int64_t count);                     // "1,234,567"
std::string format_percent(double share);                    // 0.125 gives "12.5%"
std::string count_of(int64_t count, std::string_view noun);  // "1 call", "2,000 calls", "2 processes"

// Each gives nothing unless the whole text is a number, not negative, with an optional unit.
std::optional<double> parse_duration(std::string_view text);  // ns (the default), us, ms, s
std::optional<double> parse_bytes(std::string_view text);     // B (the default), kB, MB, GB, KiB, MiB, GiB
std::optional<double> parse_decimal(std::string_view text);
std::optional<double> parse_count(std::string_view text);
std::optional<double> parse_percent(std::string_view text);  // "12.5%" gives 0.125; the sign is required

}  // namespace support
}  // namespace hperf
