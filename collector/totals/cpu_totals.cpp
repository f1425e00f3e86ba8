#include "collector/totals/cpu_totals.h"

#include <algorithm>

#include "collector/model/cpu.h"
#include "collector/totals/time_stacks.h"

namespace hperf::totals {
namespace {

using capture::bounded;
using capture::CapturedThread;
using capture::excess;

// Threads with fewer samples are scaled as one, since most of them have none at all.
constexpr int64_t kSamplesForOwnScale = 20;
// Past this the samples have missed too much to speak for the rest.
constexpr double kLargestScale = 1.5;

struct Weights {
  double cpu_ns = 0;
  double sampled_ns = 0;
  int64_t samples = 0;

  double scale() const { return sampled_ns > 0 && cpu_ns > 0 ? std::min(cpu_ns / sampled_ns, kLargestScale) : 1; }
};

int64_t growth(uint64_t later, uint64_t earlier) { return bounded(excess(later, earlier)); }

Weights weights_of(const capture::Capture& capture, const CapturedThread& thread) {
  const format::ThreadCpu& cpu = thread.record.cpu;
  if (cpu.is_sampled == 0) return {};
  const int64_t running_ns =
      growth(cpu.latest.user_ns + cpu.latest.kernel_ns, cpu.at_start.user_ns + cpu.at_start.kernel_ns);
  Weights weights{std::max(0.0, double(running_ns) - double(capture.time.ns(double(cpu.in_sampler)))),
                  double(cpu.agent_sampled_ns) + double(cpu.unrecorded_ns), bounded(cpu.agent_samples)};
  for (const capture::CapturedSample& sample : thread.samples) {
    weights.sampled_ns += double(sample.sampled_ns);
    weights.samples = capture::add_figures(weights.samples, sample.count);
  }
  return weights;
}

bool is_on_the_way_to_a_hook(const NamedImage& image, const capture::CapturedStack& stack) {
  return !stack.returns.empty() &&
         image.symbols.functions[image.symbols.of_return[stack.returns[0]][0].function].name.starts_with(
             "__cyg_profile_func_");
}

}  // namespace

std::optional<ThreadTimes> times_of(const capture::Capture& capture, const CapturedThread& thread) {
  const format::ThreadCpu& cpu = thread.record.cpu;
  const bool is_final = cpu.latest_at != 0 && (cpu.latest.preempted_ns != format::kNoReading ||
                                               thread.record.end != 0 || thread.has_live_times);
  // The last sample's reading lacks less than a period.
  if (!is_final && (cpu.is_sampled == 0 || (capture.header.notes & format::kConfined) != 0)) return std::nullopt;
  const int64_t running_ns =
      growth(cpu.latest.user_ns + cpu.latest.kernel_ns, cpu.at_start.user_ns + cpu.at_start.kernel_ns);
  const int64_t kernel_ns = std::min(running_ns, growth(cpu.latest.kernel_ns, cpu.at_start.kernel_ns));
  ThreadTimes times{running_ns - kernel_ns, kernel_ns};
  if (!is_final || cpu.latest.preempted_ns == format::kNoReading || cpu.at_start.preempted_ns == format::kNoReading)
    return times;
  const int64_t life_ns =
      capture.time.ns(double(thread.record.folded_threads != 0 ? cpu.life : excess(thread.end, thread.start)));
  const int64_t off_cpu_ns = std::max<int64_t>(0, life_ns - running_ns);
  times.preempted_ns = std::min(off_cpu_ns, growth(cpu.latest.preempted_ns, cpu.at_start.preempted_ns));
  times.blocked_ns = off_cpu_ns - *times.preempted_ns;
  return times;
}

std::vector<double> sample_scales(const capture::Capture& capture) {
  std::vector<Weights> weights;
  Weights pooled;
  for (const CapturedThread& thread : capture.threads) {
    const Weights& own = weights.emplace_back(weights_of(capture, thread));
    if (own.samples >= kSamplesForOwnScale) continue;
    pooled.cpu_ns += own.cpu_ns;
    pooled.sampled_ns += own.sampled_ns;
  }
  std::vector<double> scales;
  scales.reserve(weights.size());
  for (const Weights& own : weights) scales.push_back((own.samples >= kSamplesForOwnScale ? own : pooled).scale());
  return scales;
}

void total_samples(const NamedImage& image, size_t which, TimeStacks& stacks, ThreadProfile& profile) {
  const capture::Capture& capture = image.capture;
  const CapturedThread& thread = capture.threads[which];
  const format::ThreadCpu& cpu = thread.record.cpu;
  if (cpu.is_sampled == 0) return;
  const auto scaled = [&](uint64_t ns) { return capture::to_figure(double(ns) * image.sample_scales[which]); };
  SampleTotals& totals = profile.thread.samples.emplace(SampleTotals{
      .profiler_ns = capture::add_figures(scaled(cpu.agent_sampled_ns), capture.time.ns(double(cpu.in_sampler))),
      .unrecorded_ns = scaled(cpu.unrecorded_ns)});

  KeyIndex places;
  std::vector<Index> sample_of_stack(thread.stacks.size(), kNone);
  for (const auto& [stack, count, sampled_ns] : thread.samples) {
    const int64_t cpu_ns = scaled(sampled_ns);
    if (is_on_the_way_to_a_hook(image, thread.stacks[stack])) {
      totals.profiler_ns = capture::add_figures(totals.profiler_ns, cpu_ns);
      continue;
    }
    const Stack place = stacks.of_thread(stack);
    const auto index = Index(places.add(KeyIndex::pair(place.node, place.frame)));
    if (index == std::ssize(profile.samples)) profile.samples.push_back({place});
    sample_of_stack[stack] = index;
    for (int64_t* sum : {&profile.samples[index].count, &totals.count}) *sum = capture::add_figures(*sum, count);
    for (int64_t* sum : {&profile.samples[index].cpu_ns, &totals.cpu_ns}) *sum = capture::add_figures(*sum, cpu_ns);
    if (thread.stacks[stack].truncated) totals.cut = capture::add_figures(totals.cut, count);
  }
  for (const auto& [time, stack] : thread.moments) {
    if (sample_of_stack[stack] != kNone)
      profile.thread.timeline.samples.push_back({capture.time.wall_ns(time), sample_of_stack[stack]});
  }
}

double least_agent_cpu_ns(const NamedImage& image, size_t which) {
  const CapturedThread& thread = image.capture.threads[which];
  auto count = double(thread.record.cpu.agent_samples), ns = double(thread.record.cpu.agent_sampled_ns);
  double others = 0;
  for (const capture::CapturedSample& sample : thread.samples) {
    const bool is_agents = is_on_the_way_to_a_hook(image, thread.stacks[sample.stack]);
    (is_agents ? count : others) += double(sample.count);
    ns += is_agents ? double(sample.sampled_ns) : 0;
  }
  if (count < kSamplesForOwnScale) return 0;
  // The thread's CPU time is known, so only the agent's share of it is in doubt.
  const double share = count / (count + others);
  const double least = 1 - sampling_error(share, capture::to_figure(count + others)) / share;
  return ns * image.sample_scales[which] * least + double(image.capture.time.ns(double(thread.record.cpu.in_sampler)));
}

}  // namespace hperf::totals
