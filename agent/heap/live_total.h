// One thread's part in the process's live bytes, their peak and their curve.
#pragma once

#include <cstdlib>
#include <utility>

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
    const format::ProcessHeap& heap = header().heap;
    held_back_ += bytes;
    if (load_relaxed(active_threads_) <= 1 || !active_) [[likely]] {
      const int64_t live = flush();
      if (live > load_relaxed(heap.peak_bytes) || is_worth_plotting(live)) [[unlikely]]
        return plot(live, bytes, true);
      return 0;
    }
    const int64_t live =
        std::abs(held_back_) >= format::kHeapBatchBytes ? flush() : load_relaxed(heap.live_bytes) + held_back_;
    if (live > load_relaxed(heap.peak_bytes) + kPeakSlack || is_worth_plotting(live)) [[unlikely]]
      return plot(live, bytes, false);
    return 0;
  }

 private:
  static constexpr int64_t kPeakSlack = format::kHeapBatchBytes / 4;
  static constexpr uint32_t kChangesPerPlot = 4096;

  // Returns the process's live bytes.
  [[gnu::always_inline]] int64_t flush() {
    int64_t& live = header().heap.live_bytes;
    const int64_t change = std::exchange(held_back_, 0);
    return is_single_threaded() ? live += change : atomic_add(live, change);
  }
  [[gnu::always_inline]] bool is_worth_plotting(int64_t live) {
    return static_cast<uint64_t>(live - flat_from_) > flat_span_ || --changes_until_plot_ == 0;
  }
  void start();
  format::Ticks plot(int64_t live, int64_t change, bool alone);

  static inline uint32_t active_threads_;
  bool joined_;
  bool active_;
  uint32_t changes_until_plot_;
  int64_t held_back_;
  // The live bytes that are near enough to the latest point of the curve.
  int64_t flat_from_;
  uint64_t flat_span_;
};

}  // namespace hperf::agent
