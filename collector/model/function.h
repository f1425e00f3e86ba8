#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collector/model/call_tree.h"
#include "collector/model/value.h"

namespace hperf {
inline namespace model {

enum class FunctionKind : uint8_t { kFunction, kScope, kUnwound, kMarker };

struct LatencyBucket {
  int64_t raw_ns = 0;  // The bucket's middle as measured, which identifies it.
  double ns = 0;       // What to show: corrected, unless the profile is raw.
  int64_t calls = 0;
};

// Holds the true time.
struct TimeRange {
  int64_t low;
  int64_t high;
};

// One function, summed over all threads and processes.
struct Function {
  std::string name;
  std::string signature;
  std::string file;  // Empty if unknown, as is `module`.
  int32_t line = 0;  // 0 if unknown.
  std::string module;
  std::optional<uint64_t> address;
  FunctionKind kind = FunctionKind::kFunction;
  bool system = false;
  bool unhooked = false;           // It was without its hooks for a while, so only some of its calls were recorded.
  bool allocator_wrapper = false;  // Tables of sites name its caller: it was filtered out, or the user said so.

  Costs costs;
  std::optional<int64_t> min_ns;
  std::optional<int64_t> max_ns;
  std::vector<LatencyBucket> latency;  // Ascending.
  std::vector<int64_t> counters;       // Self values, one for each of Profile::counters.
  bool too_short = false;              // Its mean call is shorter than the hooks around it, so its times are rough.
  // These are set by `sum_functions`. A time has a range where the hooks' cost drowns it.
  int64_t cpu_total_ns = 0;
  std::optional<TimeRange> self_range, total_range, median_range;
  Value running;  // Its own time on a CPU, by the clock or, where that cannot tell, by samples.
  Value waiting;
  // It is not timed, and what it allocates counts for an instrumented caller: its own zeros say nothing.
  bool allocates_for_caller = false;

  // If not, its calls and times were not measured and must be shown as missing.
  bool timed() const { return kind != FunctionKind::kUnwound; }
  // Makes `min_ns` and `max_ns` cover calls from `shortest` to `longest`.
  void widen(int64_t shortest, int64_t longest);
};

void sort_latency(Function& function);

// The duration that `share` (0.5, 0.99) of the timed calls do not exceed, within 6.25% of the measured duration.
std::optional<int64_t> percentile_ns(const Function& function, double share);

// The signature without the number that the compiler gave it among its function's lambdas. Nothing for other functions.
std::optional<std::string> unnumbered_lambda(const Function& function);

// The name to show people: `name`, but a lambda reads as "lambda at file.cpp:12".
std::string display_name(const Function& function);

// Whether it belongs to a standard library or runtime. Other system libraries are worth seeing.
bool is_plumbing(const Function& function);

// The same, or a wrapper in one of libc's headers, or a marker: nothing for a user to look at.
bool is_runtime_frame(const Function& function);

const char* kind_name(FunctionKind kind);

}  // namespace model
}  // namespace hperf
