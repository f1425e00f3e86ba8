#include "collector/model/function.h"

#include <algorithm>
#include <cmath>

#include "collector/symbols/names.h"
#include "collector/symbols/origin.h"
#include "collector/symbols/shown_name.h"

namespace hperf {
inline namespace model {

void Function::widen(int64_t shortest, int64_t longest) {
  min_ns = std::min(shortest, min_ns.value_or(shortest));
  max_ns = std::max(longest, max_ns.value_or(longest));
}

void sort_latency(Function& function) {
  std::stable_sort(function.latency.begin(), function.latency.end(),
                   [](const LatencyBucket& a, const LatencyBucket& b) { return a.ns < b.ns; });
}

std::optional<int64_t> percentile_ns(const Function& function, double share) {
  int64_t calls = 0;
  for (const LatencyBucket& bucket : function.latency) calls += bucket.calls;
  if (calls == 0) return std::nullopt;
  // The margin keeps 0.99 * 100 from rounding up to the 100th call.
  const auto wanted = std::max<int64_t>(1, static_cast<int64_t>(std::ceil(share * static_cast<double>(calls) - 1e-6)));
  // The maximum also covers open calls, which have no rank here.
  if (wanted >= calls && calls >= function.costs.calls && function.max_ns) return function.max_ns;
  int64_t seen = 0;
  int64_t ns = 0;
  for (auto bucket = function.latency.begin(); bucket != function.latency.end() && seen < wanted; ++bucket) {
    seen += bucket->calls;
    ns = std::llround(bucket->ns);
  }
  return std::min(std::max(ns, function.min_ns.value_or(ns)), function.max_ns.value_or(ns));
}

std::optional<std::string> unnumbered_lambda(const Function& function) {
  if (!symbols::is_lambda(function.name)) return std::nullopt;
  return symbols::without_lambda_numbers(function.signature);
}

std::string display_name(const Function& function) {
  return symbols::shown_name(function.name, function.file, function.line);
}

bool is_plumbing(const Function& function) {
  return function.system && symbols::is_standard_library(function.name, function.file, function.module);
}

bool is_runtime_frame(const Function& function) {
  return is_plumbing(function) || (function.system && (function.kind == FunctionKind::kMarker ||
                                                       function.file.find("/bits/") != std::string::npos));
}

const char* kind_name(FunctionKind kind) {
  switch (kind) {
    case FunctionKind::kFunction: break;
    case FunctionKind::kScope: return "scope";
    case FunctionKind::kUnwound: return "unwound";
    case FunctionKind::kMarker: return "marker";
  }
  return "function";
}

}  // namespace model
}  // namespace hperf
