#include "collector/input/time_difference.h"

#include <algorithm>
#include <cmath>

namespace hperf::input {
namespace {

// Less is the rounding of two readings.
constexpr int64_t kLeastWaitNs = 1'000;
constexpr int64_t kLeastUnseenWaitNs = 1'000'000;
constexpr int64_t kWaitParts = 1000;

void take(int64_t& later, int64_t earlier) { later = std::max<int64_t>(0, later - earlier); }

void take(std::optional<int64_t>& later, std::optional<int64_t> earlier) {
  later&& earlier ? take(*later, *earlier) : later.reset();
}

// Gives each item's new index, or kNone.
template <typename Item, typename Test>
std::vector<Index> keep_if(std::vector<Item>& items, Test is_kept) {
  std::vector<Item> kept;
  std::vector<Index> places;
  for (Item& item : items) {
    places.push_back(is_kept(item) ? Index(kept.size()) : kNone);
    if (places.back() != kNone) kept.push_back(std::move(item));
  }
  items = std::move(kept);
  return places;
}

}  // namespace

TimeDifference::TimeDifference(ThreadProfile& later)
    : later_(later),
      frames_(later.time_stacks),
      earlier_counts_(later.samples.size()),
      earlier_max_ns_(later.waits.size(), kNotMeasured),
      was_open_(later.waits.size()) {
  for (Index at = 0; at < std::ssize(later.samples); ++at)
    samples_.add(later.samples[at].node, later.samples[at].frame, at);
  for (Index at = 0; at < std::ssize(later.waits); ++at) {
    const Wait& wait = later.waits[at];
    waits_.try_emplace({wait.node, wait.frame, wait.kind, wait.object}, at);
  }
}

void TimeDifference::subtract_accounts(const Thread& earlier) {
  Thread& thread = later_.thread;
  if (!earlier.times) thread.times.reset();
  if (thread.times && earlier.times) {
    // The kernel's split into user and kernel time is rough, and may be revised. Their sum is exact.
    ThreadTimes& times = *thread.times;
    const int64_t running_ns = std::max<int64_t>(0, times.running_ns() - earlier.times->running_ns());
    times.kernel_ns = std::clamp<int64_t>(times.kernel_ns - earlier.times->kernel_ns, 0, running_ns);
    times.user_ns = running_ns - times.kernel_ns;
    take(times.preempted_ns, earlier.times->preempted_ns);
    take(times.blocked_ns, earlier.times->blocked_ns);
  }
  if (!thread.samples || !earlier.samples) return;
  take(thread.samples->cut, earlier.samples->cut);
  take(thread.samples->profiler_ns, earlier.samples->profiler_ns);
  take(thread.samples->unrecorded_ns, earlier.samples->unrecorded_ns);
}

void TimeDifference::subtract_wait(Index row, const Wait& earlier, const Pairs& frames) {
  Wait& wait = later_.waits[row];
  take(wait.count, earlier.count);
  take(wait.total_ns, earlier.total_ns);
  earlier_max_ns_[row] = std::max(earlier_max_ns_[row], earlier.max_ns);
  // Several causes may share a frame.
  for (const WaitCause& before : earlier.causes) {
    int64_t left_ns = before.total_ns;
    for (WaitCause& cause : wait.causes) {
      const int64_t taken_ns = cause.frame == frames[before.frame] ? std::min(left_ns, cause.total_ns) : 0;
      cause.total_ns -= taken_ns;
      left_ns -= taken_ns;
    }
  }
}

// A read or a write gets its whole stack only when it ends. Until then just its innermost frame is known.
Index TimeDifference::where_wait_ended(const ThreadProfile& earlier, const Wait& open, const Pairs& functions) const {
  if (open.frame == kNone) return kNotInLater;
  const Frame& place = earlier.time_stacks.frames[open.frame];
  Index longest = kNotInLater;
  for (Index at = 0; at < std::ssize(later_.waits); ++at) {
    const Wait& wait = later_.waits[at];
    if (wait.kind != open.kind || wait.frame == kNone) continue;
    const Frame& frame = later_.time_stacks.frames[wait.frame];
    if (frame.function == functions[place.function] && frame.line == place.line &&
        (longest == kNotInLater || wait.total_ns > later_.waits[longest].total_ns))
      longest = at;
  }
  return longest;
}

void TimeDifference::subtract(const ThreadProfile& earlier, const Pairs& functions, const Pairs& rows) {
  subtract_accounts(earlier.thread);
  const Pairs frames = frames_.pair(earlier.time_stacks, functions);
  for (const Sample& sample : earlier.samples) {
    const Index at = samples_.find(rows[sample.node], frames[sample.frame]);
    if (at != kNotInLater) earlier_counts_[at] += sample.count;
  }
  const Wait* open = nullptr;
  for (Index at = 0; at < std::ssize(earlier.waits); ++at) {
    const Wait& wait = earlier.waits[at];
    const auto found = waits_.find({rows[wait.node], frames[wait.frame], wait.kind, wait.object});
    const bool is_open = earlier.thread.open_wait && earlier.thread.open_wait->wait == at;
    const bool is_held = found != waits_.end() && (!is_open || later_.waits[found->second].total_ns >=
                                                                   wait.total_ns - wait.total_ns / kWaitParts);
    if (is_held) subtract_wait(found->second, wait, frames);
    if (is_open && is_held) was_open_[found->second] = true;
    if (is_open && !is_held) open = &wait;
  }
  const Index row = open != nullptr ? where_wait_ended(earlier, *open, functions) : kNotInLater;
  if (row == kNotInLater) return;
  subtract_wait(row, *open, frames);
  was_open_[row] = true;
}

// Each reading scales all its samples to the thread's CPU clock, so only their counts can be subtracted.
void TimeDifference::finish_samples() {
  SampleTotals sums;
  for (size_t at = 0; at < later_.samples.size(); ++at) {
    Sample& sample = later_.samples[at];
    const int64_t count = std::max<int64_t>(0, sample.count - earlier_counts_[at]);
    sample.cpu_ns = count == 0 ? 0 : std::llround(double(sample.cpu_ns) * double(count) / double(sample.count));
    sample.count = count;
    sums.count += sample.count;
    sums.cpu_ns += sample.cpu_ns;
  }
  Thread& thread = later_.thread;
  if (thread.samples) {
    // A stack's samples since then may have weighed less than its usual ones.
    const int64_t most_ns = thread.times ? std::max(thread.times->running_ns(), sums.count) : sums.cpu_ns;
    const double scale = sums.cpu_ns > most_ns ? double(most_ns) / double(sums.cpu_ns) : 1;
    thread.samples->cpu_ns = 0;
    for (Sample& sample : later_.samples)
      thread.samples->cpu_ns += sample.cpu_ns = int64_t(double(sample.cpu_ns) * scale);
    thread.samples->count = sums.count;
    thread.samples->cut = std::min(thread.samples->cut, sums.count);
  }
  const std::vector<Index> places = keep_if(later_.samples, [](const Sample& sample) { return sample.count != 0; });
  for (SampleEvent& event : thread.timeline.samples) event.sample = places[event.sample];
  std::erase_if(thread.timeline.samples, [](const SampleEvent& event) { return event.sample == kNone; });
}

void TimeDifference::finish_waits() {
  Thread& thread = later_.thread;
  const Wait* open = thread.open_wait ? &later_.waits[thread.open_wait->wait] : nullptr;
  for (size_t at = 0; at < later_.waits.size(); ++at) {
    Wait& wait = later_.waits[at];
    const int64_t before_ns = earlier_max_ns_[at];
    if (before_ns == kNotMeasured || wait.kind == WaitKind::kOther) continue;
    const bool may_have_waited = wait.count != 0 || &wait == open || was_open_[at];
    if (!may_have_waited) wait.total_ns = 0;  // The rest is the clock's rate.
    const bool is_record = wait.max_ns > before_ns + before_ns / kWaitParts && wait.max_ns <= wait.total_ns;
    wait.max_is_bound = !is_record && wait.count > 1;
    wait.max_ns = std::min(wait.max_ns, wait.total_ns);
    // A wait is blamed when it ends, for its time before the earlier reading too.
    int64_t blamed_ns = 0;
    std::erase_if(wait.causes, [](const WaitCause& cause) { return cause.total_ns < kLeastWaitNs; });
    for (const WaitCause& cause : wait.causes) blamed_ns += cause.total_ns;
    for (WaitCause& cause : wait.causes) {
      if (blamed_ns > wait.total_ns)
        cause.total_ns = int64_t(double(cause.total_ns) * double(wait.total_ns) / double(blamed_ns));
    }
  }
  int64_t unseen_ns = thread.times ? thread.times->blocked_ns.value_or(0) : 0;
  for (const Wait& wait : later_.waits) unseen_ns -= wait.kind != WaitKind::kOther ? wait.total_ns : 0;
  const std::vector<Index> places = keep_if(later_.waits, [&](Wait& wait) {
    if (wait.kind == WaitKind::kOther) return (wait.total_ns = unseen_ns) >= kLeastUnseenWaitNs;
    return wait.count != 0 || wait.total_ns != 0 || &wait == open;
  });
  if (thread.open_wait) thread.open_wait->wait = places[thread.open_wait->wait];
  std::erase_if(thread.timeline.waits,
                [&](const WaitEvent& event) { return event.wait != kNone && places[event.wait] == kNone; });
  for (WaitEvent& event : thread.timeline.waits) event.wait = event.wait != kNone ? places[event.wait] : kNone;
}

bool TimeDifference::finish() {
  finish_samples();
  finish_waits();
  return !later_.samples.empty() || !later_.waits.empty();
}

}  // namespace hperf::input
