#include "collector/input/since.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "collector/input/thread_difference.h"
#include "collector/input/timeline_cut.h"
#include "collector/support/error.h"
#include "collector/support/units.h"

namespace hperf::input {
namespace {

// Each reading has its own measure of the clock's rate, so two may place one moment this far apart.
int64_t clock_slack_ns(int64_t apart_ns) { return 1'000'000 + std::abs(apart_ns) / 10'000; }

void subtract_ticks(std::vector<Tick>& ticks, const std::vector<Tick>& earlier) {
  std::map<std::string_view, const Tick*> by_tag;
  for (const Tick& tick : earlier) by_tag.emplace(tick.tag, &tick);
  for (Tick& tick : ticks) {
    const auto found = by_tag.find(tick.tag);
    if (found == by_tag.end()) continue;
    const Tick& before = *found->second;
    tick.count -= before.count;
    tick.total_ns = std::max<int64_t>(0, tick.total_ns - before.total_ns);
    tick.has_min = tick.count == 1 || tick.min_ns < before.min_ns;
    tick.has_max = tick.count == 1 || tick.max_ns > before.max_ns;
    if (tick.count == 1) tick.min_ns = tick.max_ns = tick.total_ns;
  }
  std::erase_if(ticks, [](const Tick& tick) { return tick.count <= 0; });
}

void start_process_at(Process& process, int64_t moment_ns) {
  process.skipped_ns = std::max<int64_t>(0, moment_ns - process.start_ns);
  process.start_ns = std::min(moment_ns, process.end_ns);
  process.threads = 0;
  if (!process.heap) return;
  ProcessHeap& heap = *process.heap;
  std::erase_if(heap.curve, [&](const HeapSample& sample) { return sample.time_ns < moment_ns; });
  heap.mapped_peak_bytes.reset();
  heap.resident.reset();
  if (heap.peak_time_ns >= moment_ns) return;
  heap = {.curve = std::move(heap.curve)};
  for (const HeapSample& sample : heap.curve) heap.peak_bytes = std::max(heap.peak_bytes, sample.max_bytes);
}

// As the agent sums them: by name, and past some names under none.
size_t sum_that_holds(const std::vector<ThreadProfile>& sums, const Thread& thread) {
  for (const std::string_view name : {std::string_view(thread.name), kNameOfOtherThreads}) {
    for (size_t at = 0; at < sums.size(); ++at) {
      if (sums[at].thread.name == name) return at;
    }
  }
  return 0;
}

}  // namespace

Since::Since(const Reading& earlier, SinceOptions options) : options_(options) {
  for (const auto& part : earlier) {
    Image& image = images_[part->process.image_id];
    image.moment_ns = std::max(image.moment_ns, part->process.end_ns);
    image.ticks.insert(image.ticks.end(), part->ticks.begin(), part->ticks.end());
    image.unmatched.emplace(part->thread.id, part.get());
    run_ids_.insert(part->run_id);
  }
  for (const auto& [id, image] : images_) first_moment_ns_ = std::min(first_moment_ns_, image.moment_ns);
}

bool Since::skip_if_same(const ThreadProfile& later) {
  const auto image = images_.find(later.process.image_id);
  if (image == images_.end()) return false;
  for (auto [entry, end] = image->second.unmatched.equal_range(later.thread.id); entry != end; ++entry) {
    if (entry->second != &later) continue;
    image->second.unmatched.erase(entry);
    return true;
  }
  return false;
}

// The kernel uses ids again.
const ThreadProfile* Since::take_match(Image& image, const ThreadProfile& later) {
  int64_t least_gap_ns = clock_slack_ns(later.process.end_ns - image.moment_ns);
  auto best = image.unmatched.end();
  for (auto [entry, end] = image.unmatched.equal_range(later.thread.id); entry != end; ++entry) {
    const int64_t gap_ns = std::abs(entry->second->thread.start_ns - later.thread.start_ns);
    if (entry->second->thread.merged_threads != 0 || gap_ns > least_gap_ns) continue;
    least_gap_ns = gap_ns;
    best = entry;
  }
  return best != image.unmatched.end() ? image.unmatched.extract(best).mapped() : nullptr;
}

std::optional<ThreadProfile> Since::cut(ThreadProfile later) {
  const auto found = images_.find(later.process.image_id);
  if (found == images_.end()) {
    if (!run_ids_.contains(later.run_id)) return std::nullopt;
    has_common_run_ = true;
    if (later.process.start_ns >= first_moment_ns_) return later;
    if (later.process.end_ns > first_moment_ns_) left_out_.insert(later.process.image_id);
    return std::nullopt;
  }
  Image& image = found->second;
  has_common_run_ = true;
  // A killed process ends at the last moment that it recorded.
  if (later.snapshot && later.process.end_ns < image.moment_ns)
    throw InputError("the snapshot after --since is the later one; swap the two");
  if (later.thread.merged_threads != 0) {
    image.later_sums.push_back(std::move(later));
    return std::nullopt;
  }
  std::vector<const ThreadProfile*> earlier;
  if (const ThreadProfile* match = take_match(image, later)) earlier.push_back(match);
  return cut_by(std::move(later), earlier, image);
}

std::optional<ThreadProfile> Since::cut_by(ThreadProfile later, const std::vector<const ThreadProfile*>& earlier,
                                           const Image& image) const {
  Thread& thread = later.thread;
  const bool has_ended = thread.end_ns < image.moment_ns;
  later.process.end_ns = std::max(later.process.end_ns, image.moment_ns);
  start_process_at(later.process, image.moment_ns);
  subtract_ticks(later.ticks, image.ticks);
  if (earlier.empty()) return later;

  const bool has_figures = subtract_threads(later, earlier, options_);
  if (has_ended && !has_figures && !thread.main) return std::nullopt;
  // Threads are read one after another, and each one's figures begin where it was read.
  const bool was_read_running = thread.merged_threads == 0 && !has_ended;
  thread.start_ns = std::max(thread.start_ns, was_read_running ? earlier[0]->thread.end_ns : image.moment_ns);
  thread.end_ns = std::max(thread.end_ns, thread.start_ns);
  cut_timeline(thread);
  return later;
}

std::vector<ThreadProfile> Since::cut_sums() {
  std::vector<ThreadProfile> sums;
  for (auto& [id, image] : images_) {
    if (image.later_sums.empty()) continue;
    std::vector<std::vector<const ThreadProfile*>> held(image.later_sums.size());
    for (const auto& [thread_id, part] : image.unmatched)
      held[sum_that_holds(image.later_sums, part->thread)].push_back(part);
    for (size_t at = 0; at < held.size(); ++at) {
      if (auto sum = cut_by(std::move(image.later_sums[at]), held[at], image)) sums.push_back(std::move(*sum));
    }
  }
  return sums;
}

void Since::require_common_run() const {
  if (!has_common_run_) throw InputError("the snapshot after --since is of another run");
}

void Since::finish(Profile& profile) const {
  profile.unrecorded.insert("peak-bytes");
  if (left_out_.empty()) return;
  profile.warnings.push_back("the figures leave out " + count_of(std::ssize(left_out_), "process") +
                             " that ran at the time of the snapshot; --since may be given once for each process");
}

}  // namespace hperf::input
