// One thread's part in the process's live bytes, their peak and their curve.
#pragma once

#include <cstdlib>

#include "agent/base/single_threaded.h"
#include "agent/recording/recording.h"

namespace hperf::agent {

class LiveTotal {
 public:
  // For a new recording.
  static void reset_process();
  // Call before each change. Only threads that use the heap widen the peak's error.
  void join() {
    if (!joined_) [[unlikely]]
      start();
  }
  void end();

  // Alone, a thread keeps the total exact. Among others it holds changes back, so that they share no cache line.
  // Returns the time if the change was plotted on the curve, and else 0.
  [[gnu::always_inline]] format::Ticks add(int64_t bytes) {
    format::ProcessHeap& heap = header().heap;
    const bool alone = load_relaxed(active_threads_) <= 1 || !active_;
    held_back_ += bytes;
    if (alone || std::abs(held_back_) >= format::kHeapBatchBytes) flush();
    const int64_t live = load_relaxed(heap.live_bytes) + held_back_;
    const int64_t peak = load_relaxed(heap.peak_bytes);
    if (live > peak + (alone ? 0 : kPeakSlack) || std::abs(live - plotted_) > plot_step_ ||
        ++changes_ % kChangesPerPlot == 0) [[unlikely]] {
      return plot(live, bytes, alone);
    }
    return 0;
  }

 private:
  static constexpr int64_t kPeakSlack = format::kHeapBatchBytes / 4;
  static constexpr uint32_t kChangesPerPlot = 4096;

  [[gnu::always_inline]] void flush() {
    int64_t& live = header().heap.live_bytes;
    if (is_single_threaded()) {
      live += held_back_;
    } else {
      atomic_add(live, held_back_);
    }
    held_back_ = 0;
  }
  void start();
  format::Ticks plot(int64_t live, int64_t change, bool alone);

  static inline uint32_t active_threads_;
  bool joined_;
  bool active_;
  uint32_t changes_;
  int64_t held_back_;
  int64_t plotted_;
  int64_t plot_step_;
};

}  // namespace hperf::agent
