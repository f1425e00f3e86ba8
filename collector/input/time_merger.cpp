#include "collector/input/time_merger.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hperf::input {
namespace {

// A wait lasts until its thread runs again, but the kernel counts the time after the wake-up as pre-empted. That
// is taken out of each kind by its number of waits, and what one kind cannot give comes from all by their length.
void split_blocked_time(const std::vector<Wait>& waits, Thread& thread) {
  decltype(thread.waited_ns) counts{};
  for (const Wait& wait : waits) {
    thread.waited_ns[static_cast<size_t>(wait.kind)] += wait.total_ns;
    counts[static_cast<size_t>(wait.kind)] += wait.count;
  }
  if (!thread.times || !thread.times->blocked_ns) return;
  const auto take_excess = [&](const decltype(counts) weights) {
    const double excess = std::accumulate(thread.waited_ns.begin(), thread.waited_ns.end(), 0.0) -
                          static_cast<double>(*thread.times->blocked_ns);
    const double whole = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (size_t kind = 0; kind < weights.size() && excess > 0 && whole > 0; ++kind) {
      const double part = std::ceil(excess * static_cast<double>(weights[kind]) / whole);
      thread.waited_ns[kind] -= static_cast<int64_t>(std::min(part, static_cast<double>(thread.waited_ns[kind])));
    }
  };
  take_excess(counts);
  take_excess(thread.waited_ns);
}

}  // namespace

void attach_samples_and_waits(ThreadProfile& part, CallTree& tree) {
  StackGrafter grafter(tree, part.time_stacks);
  // Gives the costs of the innermost frame, and of the instrumented call whose self time holds it.
  const auto attach = [&](Stack& stack) {
    const Index innermost = grafter.graft(stack);
    const Index owner = stack.instrumented ? grafter.owner_of(stack, part.functions) : innermost;
    if (!stack.instrumented) stack.node = innermost;
    return std::pair(&tree.nodes[innermost].costs, &tree.nodes[owner].costs);
  };
  for (Sample& sample : part.samples) {
    const auto [innermost, owner] = attach(sample);
    innermost->cpu_self_ns += sample.cpu_ns;
    innermost->samples += sample.count;
    owner->own_cpu_ns += sample.cpu_ns;
  }
  for (Wait& wait : part.waits) {
    const auto [innermost, owner] = attach(wait);
    innermost->blocked_ns += wait.total_ns;
    owner->own_blocked_ns += wait.total_ns;
  }
}

double magnitude_of_times(const ThreadProfile& part) {
  double sum = 0;
  const auto add = [&](auto... amounts) { sum += (static_cast<double>(amounts) + ...); };
  if (const auto& times = part.thread.times)
    add(times->user_ns, times->kernel_ns, times->preempted_ns.value_or(0), times->blocked_ns.value_or(0));
  if (const auto& samples = part.thread.samples)
    add(samples->count, samples->cut, samples->cpu_ns, samples->profiler_ns, samples->unrecorded_ns);
  for (const Wait& wait : part.waits) {
    add(wait.count, wait.total_ns);
    for (const WaitCause& cause : wait.causes) add(cause.total_ns);
  }
  return sum;
}

Index TimeMerger::add_wait(const Wait& wait, const Renumbering& renumber) {
  const Stack stack = renumber(wait);
  const auto [entry, added] = wait_rows_.try_emplace(
      {stack.node, stack.frame, stack.instrumented, wait.kind, wait.object, wait.idle}, std::ssize(waits_));
  if (added) waits_.push_back({stack, wait.kind, wait.object, wait.idle});
  Wait& sum = waits_[entry->second];
  sum.count += wait.count;
  sum.total_ns += wait.total_ns;
  if (wait.max_ns > sum.max_ns) sum.max_is_bound = wait.max_is_bound;
  sum.max_ns = std::max(sum.max_ns, wait.max_ns);
  for (const WaitCause& cause : wait.causes) {
    const Index frame = renumber.frames[cause.frame];
    const auto [row, is_new] = cause_rows_.try_emplace({entry->second, frame}, sum.causes.size());
    if (is_new) sum.causes.push_back({frame});
    sum.causes[row->second].total_ns += cause.total_ns;
  }
  return entry->second;
}

void TimeMerger::add(ThreadProfile& part, const Renumbering& renumber, bool keeps_shares) {
  std::vector<Index> samples, waits;
  for (const Sample& sample : part.samples) {
    const Stack stack = renumber(sample);
    const auto [entry, added] =
        sample_rows_.try_emplace({stack.node, stack.frame, stack.instrumented}, std::ssize(samples_));
    if (added) samples_.push_back({stack});
    samples_[entry->second].count += sample.count;
    samples_[entry->second].cpu_ns += sample.cpu_ns;
    samples.push_back(entry->second);
  }
  waits.reserve(part.waits.size());
  for (const Wait& wait : part.waits) waits.push_back(add_wait(wait, renumber));

  Thread& thread = part.thread;
  split_blocked_time(part.waits, thread);
  for (size_t at = 0; keeps_shares && at < samples.size(); ++at)
    thread.stack_shares.push_back({samples[at], kNone, {part.samples[at].cpu_ns, part.samples[at].count}});
  for (size_t at = 0; keeps_shares && at < waits.size(); ++at)
    thread.stack_shares.push_back({kNone, waits[at], {.blocked_ns = part.waits[at].total_ns}});
  if (thread.open_wait) thread.open_wait->wait = waits[thread.open_wait->wait];
  for (SampleEvent& event : thread.timeline.samples) event.sample = samples[event.sample];
  for (WaitEvent& event : thread.timeline.waits) {
    if (event.wait != kNone) event.wait = waits[event.wait];
    if (event.cause != kNone) event.cause = renumber.frames[event.cause];
  }
}

void TimeMerger::finish(Profile& profile) {
  profile.samples = std::move(samples_);
  profile.waits = std::move(waits_);
}

}  // namespace hperf::input
