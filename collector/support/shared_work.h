#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <future>
#include <utility>

namespace hperf {
inline namespace support {

// Runs `task(i)` for each i below `count`. A second thread starts on them at once, if one is wanted and can be had;
// the caller joins in when it calls `finish`, which also passes on a task's exception.
class SharedWork {
 public:
  SharedWork(size_t count, bool use_thread, std::function<void(size_t)> task) : count_(count), task_(std::move(task)) {
    if (use_thread) second_thread_ = std::async(std::launch::async | std::launch::deferred, [this] { work(); });
  }
  SharedWork(const SharedWork&) = delete;
  SharedWork& operator=(const SharedWork&) = delete;
  ~SharedWork() { next_ = count_; }

  void finish() {
    work();
    if (second_thread_.valid()) second_thread_.get();
  }

 private:
  void work() {
    try {
      for (size_t i = next_++; i < count_; i = next_++) task_(i);
    } catch (...) {
      next_ = count_;
      throw;
    }
  }

  const size_t count_;
  const std::function<void(size_t)> task_;
  std::atomic<size_t> next_ = 0;
  std::future<void> second_thread_;  // last, so that the thread ends before the rest goes
};

}  // namespace support
}  // namespace hperf
