#include "collector/analysis/slow_calls.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "collector/analysis/plumbing.h"
#include "collector/analysis/slow_waits.h"

namespace hperf::analysis {
namespace {

constexpr size_t kTypicalSample = 101;
constexpr size_t kSlowestShownAnyway = 5;
// Of a thinned timeline, so many calls of about the typical length are searched for a few that have kept their callees.
constexpr size_t kTypicalCandidates = 2000;
constexpr size_t kWholeTypicalCalls = 11;
constexpr double kTypicalSpread = 0.125;
// A typical time is shown if it can be wrong by at most this share, or by less than a clock can tell.
constexpr double kMostDoubt = 0.25;
constexpr double kHarmlessDoubtNs = 20;

struct Spent {
  double calls = 0;
  double total_ns = 0;
  double self_ns = 0;
  double dropped_ns = 0;
  bool dropped_unknown = false;
  double doubt_ns = 0;  // How much of `total_ns` may be missing or too much, for want of the dropped calls.
  std::map<Index, double> library_ns;  // The part of `self_ns` in each function of the standard library that it called.
};

// What one call, or an average of calls, spent on each path below it. Node 0 is the call itself.
using Breakdown = std::unordered_map<Index, Spent>;

class Explainer {
 public:
  Explainer(const Profile& profile, const std::vector<Index>& functions)
      : profile_(profile), calls_others_(profile.functions.size()) {
    paths_.child(kNone, 0);
    const bool folds = std::none_of(functions.begin(), functions.end(),
                                    [&](Index function) { return is_plumbing(profile.functions[function]); });
    for (const Function& function : profile.functions) folded_.push_back(folds && is_plumbing(function));
    totals_ = folds ? fold_plumbing(profile, profile.tree) : profile.tree;
    for (const Node& node : totals_.nodes) {
      if (node.parent != kNone && node.costs.calls > 0) calls_others_[totals_.nodes[node.parent].function] = true;
    }
  }

  void add_call(const SlowCall& slow, double weight, Breakdown& breakdown) {
    struct OpenPath {
      Index node;
      Index owner;  // The function that the call counts for.
    };
    const std::vector<Call>& calls = profile_.threads[slow.thread].timeline.calls;
    std::vector<OpenPath> stack;
    const int32_t base = calls[slow.call].depth;
    for (size_t at = slow.call; at < calls.size() && (stack.empty() || calls[at].depth > base); ++at) {
      const Call& call = calls[at];
      const double ns = weight * static_cast<double>(call.duration_ns());
      stack.resize(call.depth - base);
      if (folded_[call.function]) {
        if (!folded_[calls[call.parent].function]) breakdown[stack.back().node].library_ns[call.function] += ns;
        stack.push_back(stack.back());
      } else {
        if (!stack.empty()) breakdown[stack.back().node].self_ns -= ns;
        stack.push_back({stack.empty() ? 0 : paths_.child(stack.back().node, call.function), call.function});
        Spent& spent = breakdown[stack.back().node];
        spent.calls += weight;
        spent.total_ns += ns;
        spent.self_ns += ns;
      }
      if (!calls_others_[stack.back().owner]) continue;
      Spent& spent = breakdown[stack.back().node];
      const double dropped = weight * static_cast<double>(std::max<int64_t>(call.dropped_ns, 0));
      spent.self_ns -= dropped;
      spent.dropped_ns += dropped;
      spent.dropped_unknown |= call.dropped_ns == Call::kUnknown;
    }
  }

  // On a thinned timeline, each path is taken from the source that lacks less of it.
  Breakdown typical_of_thinned(const std::vector<bool>& wanted, std::span<const SlowCall> calls, int64_t typical_ns,
                               int64_t slow_ns) {
    const auto slow_end =
        std::ranges::partition_point(calls, [&](const SlowCall& call) { return call.duration_ns > slow_ns; });
    Breakdown typical = average_from_totals(wanted, {calls.begin(), slow_end}, typical_ns);
    const std::vector<SlowCall> kept = most_complete(calls, typical_ns);
    if (kept.empty()) return typical;
    Breakdown sampled;
    for (const SlowCall& call : kept) add_call(call, 1.0 / static_cast<double>(kept.size()), sampled);
    add_doubts(sampled);
    for (auto& [node, spent] : typical) {
      if (sampled[node].doubt_ns < spent.doubt_ns) spent = sampled[node];
    }
    return typical;
  }

  // Follows the callee that holds at least half of the extra time, for as long as there is one.
  std::pair<Cause, std::vector<Index>> explain(SlowCall& slow, Breakdown& typical) {
    Breakdown own;
    add_call(slow, 1, own);
    const auto excess = [&](Index node) { return own[node].total_ns - typical[node].total_ns; };
    std::unordered_map<Index, Index> worst_child;
    for (const auto& [node, spent] : own) {
      const auto [entry, added] = worst_child.try_emplace(paths_.tree().nodes[node].parent, node);
      if (std::pair(excess(node), node) > std::pair(excess(entry->second), entry->second)) entry->second = node;
    }
    Index node = 0;
    std::optional<Cause> cause;
    while (!cause && worst_child.contains(node) && excess(worst_child[node]) >= excess(0) / 2) {
      node = worst_child[node];
      if (called_more(own[node], typical[node])) cause = Cause::kMoreCalls;
    }
    const Spent& is = own[node];
    const Spent& was = typical[node];
    if (!cause && is.self_ns - was.self_ns >= excess(node) / 2)
      cause = is.dropped_unknown ? Cause::kShortCalls : Cause::kOwnTime;
    if (!cause) cause = is.dropped_ns >= excess(node) / 2 ? Cause::kShortCalls : Cause::kSpread;
    const bool by_itself = cause == Cause::kOwnTime;
    slow.cause_ns = by_itself ? is.self_ns : is.total_ns;
    slow.typical_cause_ns = std::max(0.0, by_itself ? was.self_ns : was.total_ns);
    for (const auto& [function, ns] : is.library_ns) {
      if (by_itself && ns > is.self_ns / 2) slow.library = function;
    }
    slow.cause_calls = is.calls;
    slow.typical_cause_calls = was.calls;
    slow.knows_typical = was.doubt_ns <= std::max(kMostDoubt * was.total_ns, kHarmlessDoubtNs);
    std::vector<Index> path = path_to(paths_.tree(), node);
    path[0] = profile_.threads[slow.thread].timeline.calls[slow.call].function;
    return {*cause, path};
  }

 private:
  // What was dropped below a path may belong to any of its callees, and to theirs.
  void add_doubts(Breakdown& breakdown) {
    for (Index node = 1; node < static_cast<Index>(paths_.size()); ++node) {
      const Spent& above = breakdown[paths_.tree().nodes[node].parent];
      breakdown[node].doubt_ns =
          above.doubt_ns + std::abs(above.dropped_ns) + (above.dropped_unknown ? std::abs(above.self_ns) : 0);
    }
  }

  // The exact totals less the slow calls, scaled to a typical call's length. They still hold the slow calls' dropped
  // callees.
  Breakdown average_from_totals(const std::vector<bool>& wanted, std::span<const SlowCall> slow, int64_t typical_ns) {
    Breakdown sum, of_slow;
    std::vector<Index> places;
    for (const Node& node : totals_.nodes) {
      const Index above = node.parent == kNone ? kNone : places[node.parent];
      places.push_back(above != kNone ? paths_.child(above, node.function) : wanted[node.function] ? 0 : kNone);
      if (places.back() == kNone) continue;
      Spent& spent = sum[places.back()];
      spent.calls += static_cast<double>(node.costs.calls);
      spent.total_ns += static_cast<double>(node.costs.total_ns);
      spent.self_ns += static_cast<double>(node.costs.self_ns);
    }
    for (const SlowCall& call : slow) add_call(call, 1, of_slow);
    add_doubts(of_slow);
    const double calls = std::max(sum[0].calls - of_slow[0].calls, 1.0);
    const double scale = static_cast<double>(typical_ns) / std::max(sum[0].total_ns - of_slow[0].total_ns, 1.0);
    for (auto& [node, spent] : sum) {
      const Spent& less = of_slow[node];
      spent = {.calls = std::max(spent.calls - less.calls, 0.0) / calls,
               .total_ns = std::max(spent.total_ns - less.total_ns, 0.0) * scale,
               .self_ns = std::max(spent.self_ns - less.self_ns, 0.0) * scale,
               .doubt_ns = less.doubt_ns * scale};
    }
    return sum;
  }

  // Of the calls of about the typical length, those that have lost least of their callees.
  std::vector<SlowCall> most_complete(std::span<const SlowCall> calls, int64_t typical_ns) {
    const auto first_within = [&](double factor) {
      return std::ranges::partition_point(calls, [&](const SlowCall& call) {
        return static_cast<double>(call.duration_ns) > factor * static_cast<double>(typical_ns);
      });
    };
    const std::span near(first_within(1 + kTypicalSpread), first_within(1 - kTypicalSpread));
    std::vector<std::pair<double, SlowCall>> ranked;
    for (size_t at = 0; at < near.size(); at += 1 + near.size() / kTypicalCandidates) {
      Breakdown own;
      add_call(near[at], 1, own);
      double dropped_ns = 0;
      for (const auto& [node, spent] : own)
        dropped_ns += spent.dropped_ns + (spent.dropped_unknown ? spent.self_ns : 0);
      const auto distance = static_cast<double>(std::abs(near[at].duration_ns - typical_ns));
      ranked.emplace_back(dropped_ns + distance * kTypicalSpread, near[at]);
    }
    std::ranges::stable_sort(ranked, {}, &std::pair<double, SlowCall>::first);
    std::vector<SlowCall> best;
    for (size_t at = 0; at < std::min(ranked.size(), kWholeTypicalCalls); ++at) best.push_back(ranked[at].second);
    return best;
  }

  // Whether the number of calls grew by more than their length did.
  static bool called_more(const Spent& is, const Spent& was) {
    if (is.calls < 2 * was.calls || is.calls < was.calls + 2) return false;
    return was.calls == 0 || is.calls / was.calls * was.total_ns / was.calls >= is.total_ns / is.calls;
  }

  const Profile& profile_;
  std::vector<bool> folded_;        // For each function: whether it counts for its caller.
  std::vector<bool> calls_others_;  // If not, whatever the timeline left out below it is its own time.
  CallTree totals_;
  TreeBuilder paths_;
};

std::vector<Index> without_recursion(const std::vector<Index>& path) {
  std::vector<Index> simple;
  for (const Index function : path) {
    simple.erase(std::find(simple.begin(), simple.end(), function), simple.end());
    simple.push_back(function);
  }
  return simple;
}

std::vector<SlowCall> outermost_calls(const Profile& profile, const std::vector<bool>& wanted) {
  std::vector<SlowCall> found;
  for (Index thread = 0; thread < static_cast<Index>(profile.threads.size()); ++thread) {
    const std::vector<Call>& calls = profile.threads[thread].timeline.calls;
    int32_t inside_from = INT32_MAX;
    for (Index at = 0; at < static_cast<Index>(calls.size()); ++at) {
      if (calls[at].depth > inside_from) continue;
      const bool taken = wanted[calls[at].function] && !calls[at].inherited;
      inside_from = taken ? calls[at].depth : INT32_MAX;
      if (taken) found.push_back({thread, at, calls[at].duration_ns()});
    }
  }
  std::stable_sort(found.begin(), found.end(),
                   [](const SlowCall& a, const SlowCall& b) { return a.duration_ns > b.duration_ns; });
  return found;
}

int64_t typical_duration(const SlowCalls& slow, const std::vector<SlowCall>& kept) {
  const int64_t middle_ns = kept[kept.size() / 2].duration_ns;
  const int64_t dropped = slow.outermost - slow.on_timeline;
  if (!slow.thinned || dropped <= 0) return middle_ns;
  if (slow.outermost == slow.function.costs.calls) return percentile_ns(slow.function, 0.5).value_or(middle_ns);
  // The percentiles of a recursion are those of its inner calls. The larger part of the outer ones stands in.
  if (dropped < slow.on_timeline) return middle_ns;
  auto dropped_ns = static_cast<double>(slow.function.costs.total_ns);
  for (const SlowCall& call : kept) dropped_ns -= static_cast<double>(call.duration_ns);
  return std::llround(std::max(dropped_ns, 0.0) / static_cast<double>(dropped));
}

}  // namespace

SlowCalls find_slow_calls(const Profile& profile, const std::vector<Index>& functions,
                          std::optional<int64_t> threshold_ns) {
  SlowCalls result{.function = sum_of(profile, functions)};
  const std::vector<bool> wanted = mask_of(profile, functions);
  std::vector<SlowCall> calls = outermost_calls(profile, wanted);
  for (const Index node : topmost_nodes(profile.tree, wanted)) result.outermost += profile.tree.nodes[node].costs.calls;
  result.on_timeline = static_cast<int64_t>(calls.size());
  result.thinned = is_thinned(profile);
  if (calls.empty()) return result;

  const size_t middle = calls.size() / 2;
  result.typical_ns = typical_duration(result, calls);
  // Below the hooks' own cost, a difference is noise.
  const int64_t yardstick = std::max<int64_t>(result.typical_ns, std::llround(std::min(hook_ns(profile), 1e18)));
  const int64_t twice_typical = yardstick + std::min(yardstick, INT64_MAX - yardstick);

  Explainer explainer(profile, functions);
  Breakdown typical;
  if (result.thinned) {
    typical = explainer.typical_of_thinned(wanted, calls, result.typical_ns, twice_typical);
  } else {
    const size_t reach = std::min(kTypicalSample / 2, calls.size() / 10);
    for (size_t at = middle - reach; at <= middle + reach; ++at)
      explainer.add_call(calls[at], 1.0 / static_cast<double>(2 * reach + 1), typical);
  }

  result.threshold_ns = threshold_ns.value_or(twice_typical);
  result.none_stood_out = !threshold_ns && calls[0].duration_ns < result.threshold_ns;
  if (result.none_stood_out && result.outermost == 1) return result;
  if (result.none_stood_out)
    result.threshold_ns = calls[std::min(kSlowestShownAnyway - 1, (calls.size() - 1) / 2)].duration_ns;
  const SlowWaits waits(profile, wanted, calls, result.outermost, result.typical_ns);
  std::map<std::tuple<Cause, std::vector<Index>, bool, Awaited>, size_t> positions;
  std::vector<std::vector<WaitCause>> causes;  // For each group.
  for (SlowCall& call : calls) {
    if (call.duration_ns < result.threshold_ns) break;
    auto [cause, path] = explainer.explain(call, typical);
    std::vector<WaitCause> own_causes;
    const std::optional<Awaited> waited = waits.explain(call, own_causes);
    path = without_recursion(path);
    if (waited && waited->kind == WaitKind::kPreempted) {
      cause = Cause::kOwnTime;
      path.resize(1);
    }
    const auto [entry, added] =
        positions.try_emplace({cause, path, waited.has_value(), waited.value_or(Awaited())}, result.groups.size());
    if (added) result.groups.push_back({cause, path, waited});
    result.groups[entry->second].calls.push_back(call);
    causes.resize(result.groups.size());
    causes[entry->second].insert(causes[entry->second].end(), own_causes.begin(), own_causes.end());
  }
  for (size_t at = 0; at < causes.size(); ++at) result.groups[at].wait_causes = blame_places(profile, causes[at]);
  return result;
}

const std::string* label_of(const Timeline& timeline, Index call) {
  const std::vector<Call>& calls = timeline.calls;
  if (timeline.labels.empty()) return nullptr;
  if (calls[call].label != kNone) return &timeline.labels[calls[call].label];
  for (Index at = calls[call].parent; at != kNone; at = calls[at].parent) {
    if (calls[at].label != kNone) return &timeline.labels[calls[at].label];
  }
  for (size_t at = call + 1; at < calls.size() && calls[at].depth > calls[call].depth; ++at) {
    if (calls[at].label != kNone) return &timeline.labels[calls[at].label];
  }
  return nullptr;
}

const char* cause_name(Cause cause) {
  switch (cause) {
    case Cause::kOwnTime: break;
    case Cause::kMoreCalls: return "more-calls";
    case Cause::kShortCalls: return "short-calls";
    case Cause::kSpread: return "spread";
  }
  return "own-time";
}

}  // namespace hperf::analysis
