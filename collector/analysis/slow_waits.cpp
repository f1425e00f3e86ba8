#include "collector/analysis/slow_waits.h"

#include <algorithm>
#include <cmath>

namespace hperf::analysis {
namespace {

// The readings that bound a pre-emption are too coarse to account for all of a short call's delay.
constexpr double kMostOfDelay = 0.8;
// Another thread that gets the CPU seldom keeps it for less.
constexpr int64_t kShortestTimeSliceNs = 750'000;

// Of a stretch in which the thread was off the CPU at moments that are not known, the part that fell into a call.
// The scheduler mostly pre-empts at a tick, and the sample that follows ends the stretch. At any other moment, only a
// call that is late by just that much gives it away.
int64_t off_cpu_within(const WaitEvent& stretch, const Call& call, int64_t overlap_ns, int64_t extra_ns) {
  const bool fits = stretch.off_cpu_ns <= overlap_ns &&
                    static_cast<double>(stretch.off_cpu_ns) >= kMostOfDelay * static_cast<double>(extra_ns);
  if (stretch.end_ns <= call.end_ns || fits) return std::min(stretch.off_cpu_ns, overlap_ns);
  return std::max<int64_t>(0, stretch.off_cpu_ns - (stretch.end_ns - stretch.start_ns - overlap_ns));
}

}  // namespace

SlowWaits::SlowWaits(const Profile& profile, const std::vector<bool>& wanted, std::span<const SlowCall> calls,
                     int64_t all_calls, int64_t typical_ns)
    : profile_(profile), typical_ns_(typical_ns) {
  for (const Thread& thread : profile.threads) {
    std::vector<int64_t>& ends = latest_ends_.emplace_back();
    for (const WaitEvent& wait : thread.timeline.waits)
      ends.push_back(std::max(wait.end_ns, ends.empty() ? 0 : ends.back()));
  }
  // Waits have exact totals, and what the slow calls leave of them is the others'. Stretches are only on the timeline.
  std::vector<bool> inside;
  inside.reserve(profile.tree.nodes.size());
  for (const Node& node : profile.tree.nodes)
    inside.push_back(wanted[node.function] || (node.parent != kNone && inside[node.parent]));
  std::map<Awaited, double> waits, stretches;
  for (const Wait& wait : profile.waits) {
    if (wait.instrumented && inside[wait.node]) waits[{wait.kind, wait.object}] += static_cast<double>(wait.total_ns);
  }
  int64_t slow = 0;
  for (const SlowCall& call : calls) {
    const bool is_slow = call.duration_ns / 2 >= typical_ns;
    slow += is_slow;
    for (const auto& [awaited, share] : waits_in(call)) {
      const bool is_stretch = awaited.kind == WaitKind::kPreempted || awaited.kind == WaitKind::kOther;
      if (is_slow && !is_stretch) waits[awaited] -= share.ns;
      if (!is_slow && is_stretch) stretches[awaited] += share.ns;
    }
  }
  for (const auto& [awaited, ns] : waits)
    typical_[awaited] = ns / static_cast<double>(std::max<int64_t>(all_calls - slow, 1));
  for (const auto& [awaited, ns] : stretches) typical_[awaited] = ns / static_cast<double>(std::ssize(calls) - slow);
}

double SlowWaits::typical_ns(const Awaited& awaited) const {
  const auto found = typical_.find(awaited);
  return found == typical_.end() ? 0 : std::clamp(found->second, 0.0, static_cast<double>(typical_ns_));
}

std::map<Awaited, SlowWaits::Share> SlowWaits::waits_in(const SlowCall& slow) const {
  const Timeline& timeline = profile_.threads[slow.thread].timeline;
  const Call& call = timeline.calls[slow.call];
  const std::vector<int64_t>& ends = latest_ends_[slow.thread];
  std::map<Awaited, Share> shares;
  for (auto event = timeline.waits.begin() + (std::ranges::upper_bound(ends, call.start_ns) - ends.begin());
       event != timeline.waits.end() && event->start_ns < call.end_ns; ++event) {
    const int64_t overlap_ns = std::min(event->end_ns, call.end_ns) - std::max(event->start_ns, call.start_ns);
    if (overlap_ns <= 0) continue;
    const bool is_stretch = event->wait == kNone;
    Share& share = shares[{event->kind, is_stretch ? "" : profile_.waits[event->wait].object}];
    share.ns += static_cast<double>(
        is_stretch ? off_cpu_within(*event, call, overlap_ns, slow.duration_ns - typical_ns_) : overlap_ns);
    share.most_ns += static_cast<double>(is_stretch ? std::min(event->off_cpu_ns, overlap_ns) : overlap_ns);
    if (event->cause != kNone) share.causes.push_back({event->cause, overlap_ns});
  }
  return shares;
}

std::optional<Awaited> SlowWaits::explain(SlowCall& call, std::vector<WaitCause>& causes) const {
  const std::map<Awaited, Share> shares = waits_in(call);
  const auto extra_of = [&](auto entry) { return std::max(0.0, entry->second.ns - typical_ns(entry->first)); };
  const auto preemption = shares.find({WaitKind::kPreempted});
  const double preempted = preemption != shares.end() ? extra_of(preemption) : 0;
  double blocked = 0;
  auto chief = shares.end();
  for (auto entry = shares.begin(); entry != shares.end(); ++entry) {
    if (entry == preemption) continue;
    blocked += extra_of(entry);
    if (chief == shares.end() || extra_of(entry) > extra_of(chief)) chief = entry;
  }
  // More work brings more pre-emption. That is to blame only if the call would not have been slow without it.
  const auto extra = static_cast<double>(call.duration_ns - typical_ns_);
  const double at_most = preemption != shares.end() ? preemption->second.most_ns - typical_ns(preemption->first) : 0;
  const bool was_preempted =
      preempted > extra / 2 && (extra - at_most < static_cast<double>(typical_ns_) || at_most >= kMostOfDelay * extra);
  if (extra <= 0) return std::nullopt;
  if (!was_preempted && blocked <= std::max(0.0, extra - preempted) / 2) {
    call.maybe_preempted = at_most >= kMostOfDelay * extra && call.duration_ns >= kShortestTimeSliceNs;
    return std::nullopt;
  }
  const auto& [awaited, share] = was_preempted ? *preemption : *chief;
  call.waited_ns = std::min<int64_t>(std::llround(share.ns), call.duration_ns);
  call.typical_waited_ns = std::llround(typical_ns(awaited));
  causes.insert(causes.end(), share.causes.begin(), share.causes.end());
  return awaited;
}

}  // namespace hperf::analysis
