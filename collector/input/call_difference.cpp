#include "collector/input/call_difference.h"

#include <algorithm>
#include <cmath>

namespace hperf::input {
namespace {

// Two readings' rates of the clock differ by less than one part in so many.
constexpr int64_t kClockParts = 1000;

int64_t rounding_of(int64_t ns) { return ns / kClockParts + 2; }

// A bucket's middle moves a little with the clock's rate, so the nearest one gives up the calls.
void subtract_bucket(std::vector<LatencyBucket>& later, const LatencyBucket& earlier) {
  for (int64_t calls = earlier.calls; calls > 0;) {
    const auto nearest = std::ranges::min_element(
        later, {}, [&](const LatencyBucket& bucket) { return std::abs(bucket.raw_ns - earlier.raw_ns); });
    if (nearest == later.end()) return;
    const int64_t taken = std::min(calls, nearest->calls);
    calls -= taken;
    if ((nearest->calls -= taken) <= 0) later.erase(nearest);
  }
}

void widen_by_rows(std::vector<Extremes>& of_functions, const ThreadProfile& part, const Pairs* functions, bool raw) {
  for (size_t row = 0; row < part.extremes.size(); ++row) {
    const Index function = functions != nullptr ? (*functions)[part.rows[row].function] : part.rows[row].function;
    const auto [min_ns, max_ns] = part.extremes[row].choose(raw);
    if (function != kNotInLater && min_ns != kNotMeasured) of_functions[function].widen(min_ns, max_ns);
  }
}

}  // namespace

CallDifference::CallDifference(ThreadProfile& later, bool raw)
    : later_(later),
      raw_(raw),
      earlier_self_ns_(later.rows.size()),
      was_open_(later.functions.size()),
      earlier_extremes_(later.functions.size()) {
  for (const Index function : later.thread.open) was_open_[function] = true;
}

void CallDifference::subtract(const ThreadProfile& earlier, const Pairs& functions, const Pairs& rows) {
  for (Index at = 0; at < std::ssize(earlier.rows); ++at) {
    if (rows[at] == kNotInLater) continue;
    const Row& before = earlier.rows[at];
    Row& row = later_.rows[rows[at]];
    row.costs.choose(raw_) -= before.costs.choose(raw_);
    row.folded_ns.choose(raw_) -= before.folded_ns.choose(raw_);
    row.hooks_ns -= before.hooks_ns;
    earlier_self_ns_[rows[at]] += before.costs.choose(raw_).self_ns;
    for (size_t which = 0; which < std::min(earlier.counters.size(), later_.counters.size()); ++which) {
      if (earlier.counters[which] && later_.counters[which])
        later_.counters[which]->choose(raw_)[rows[at]] -= earlier.counters[which]->choose(raw_)[at];
    }
  }
  for (Index at = 0; at < std::ssize(earlier.functions); ++at) {
    if (functions[at] == kNotInLater) continue;
    for (const LatencyBucket& bucket : earlier.functions[at].latency)
      subtract_bucket(later_.functions[functions[at]].latency, bucket);
  }
  for (const Index function : earlier.thread.open) {
    if (functions[function] != kNotInLater) was_open_[functions[function]] = true;
  }
  widen_by_rows(earlier_extremes_, earlier, &functions, raw_);
}

// A path that has not run still differs by the clock's rate, and by what each reading takes the hooks to cost.
void CallDifference::finish_rows() {
  std::vector<int64_t> added_below(later_.rows.size());
  std::vector<bool> has_run(later_.rows.size());
  for (size_t at = later_.rows.size(); at-- > 0;) {
    Row& row = later_.rows[at];
    CallCosts& costs = row.costs.choose(raw_);
    const bool ran = has_run[at] || costs.calls > 0 || was_open_[row.function] ||
                     costs.self_ns > rounding_of(earlier_self_ns_[at]) + std::abs(row.hooks_ns);
    const int64_t self_ns = ran ? std::max<int64_t>(0, costs.self_ns) : 0;
    const int64_t total_ns = ran ? std::max(self_ns, costs.total_ns + added_below[at] + self_ns - costs.self_ns) : 0;
    if (row.parent != kNone) {
      added_below[row.parent] += total_ns - costs.total_ns;
      has_run[row.parent] = has_run[row.parent] || ran;
    }
    costs = {std::max<int64_t>(0, costs.calls), total_ns, self_ns};
    row.folded_ns.choose(raw_) = std::max(ran ? row.folded_ns.choose(raw_) : 0, -total_ns);
    row.hooks_ns = ran ? std::max<int64_t>(0, row.hooks_ns) : 0;
    later_.estimated[at] = later_.estimated[at] && ran;
    for (std::optional<CounterColumn>& column : later_.counters) {
      if (column) column->choose(raw_)[at] = ran ? std::max<int64_t>(0, column->choose(raw_)[at]) : 0;
    }
  }
}

// A new record is exact. Any other extreme comes from the buckets that are left.
void CallDifference::finish_extremes() {
  std::vector<Extremes> extremes(later_.functions.size());
  widen_by_rows(extremes, later_, nullptr, raw_);
  for (auto& row : later_.extremes) row = {};
  for (size_t at = 0; at < extremes.size(); ++at) {
    Function& function = later_.functions[at];
    const Extremes &all = extremes[at], &before = earlier_extremes_[at];
    if (all.min_ns == kNotMeasured || all.min_ns > all.max_ns) continue;
    if (before.min_ns == kNotMeasured) {
      function.widen(all.min_ns, all.max_ns);
      continue;
    }
    for (const LatencyBucket& bucket : function.latency) {
      const int64_t ns = std::clamp<int64_t>(raw_ ? bucket.raw_ns : std::llround(bucket.ns), all.min_ns, all.max_ns);
      function.widen(ns, ns);
    }
    if (!function.min_ns) continue;
    if (all.min_ns < before.min_ns - rounding_of(before.min_ns)) function.min_ns = all.min_ns;
    if (all.max_ns > before.max_ns + rounding_of(before.max_ns)) function.max_ns = all.max_ns;
  }
}

bool CallDifference::finish() {
  finish_rows();
  finish_extremes();
  return std::ranges::any_of(later_.rows, [&](const Row& row) {
    return row.costs.choose(raw_).calls != 0 || row.costs.choose(raw_).total_ns != 0;
  });
}

}  // namespace hperf::input
