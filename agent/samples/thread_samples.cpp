#include "agent/samples/thread_samples.h"

#include "agent/format/stacks.h"

namespace hperf::agent {

void ThreadSamples::start(Arena& arena, format::Thread& thread) {
  arena_ = &arena;
  thread_ = &thread;
  count_ = 0;
}

void ThreadSamples::add(format::Ref stack, uint64_t cpu_ns, format::Ticks now) {
  format::StackFrame& frame = *record_at<format::StackFrame>(stack);
  frame.sampled_ns += cpu_ns;
  ++frame.samples;
  if (format::Moment* moment = next_moment()) {
    store_release(moment->time, 0);
    moment->stack = stack;
    store_release(moment->time, now);
  }
}

// Reservoir sampling: every sample has the same chance to be kept.
format::Moment* ThreadSamples::next_moment() {
  constexpr uint64_t kPerPage = format::kMomentsPerPage, kMost = format::kMaxMomentPages * kPerPage;
  if (count_ < kMost && count_ % kPerPage == 0) {
    const auto page = arena_->place<format::MomentPage>();
    if (!page) return nullptr;
    page.publish(thread_->cpu.moments);
    pages_[count_ / kPerPage] = page.ref;
  }
  const uint64_t index = count_ < kMost ? count_ : mix(mix(0, count_), thread_->tid) % (count_ + 1);
  ++count_;
  return index < kMost ? &record_at<format::MomentPage>(pages_[index / kPerPage])->moments[index % kPerPage] : nullptr;
}

}  // namespace hperf::agent
