// The stacks of one thread's samples and waits, and of the causes of those waits, as a table of frames.
#pragma once

#include <optional>
#include <vector>

#include "collector/totals/stacks.h"

namespace hperf::totals {

class TimeStacks {
 public:
  TimeStacks(const NamedImage& image, const capture::CapturedThread& thread, StackResolver resolver)
      : image_(image), thread_(thread), resolver_(std::move(resolver)), of_thread_(thread.stacks.size()) {}

  // By index in CapturedThread::stacks.
  Stack of_thread(uint32_t stack);
  // By index in Capture::places.
  Index of_place(uint32_t place);
  Stack of_marker(Marker marker);
  void add_call_places() { resolver_.add_call_places(); }
  FrameTable take() { return resolver_.take(); }

 private:
  Stack add(const capture::CapturedStack& stack);

  const NamedImage& image_;
  const capture::CapturedThread& thread_;
  StackResolver resolver_;
  std::vector<std::optional<Stack>> of_thread_;
  std::unordered_map<uint32_t, Index> of_place_;
};

}  // namespace hperf::totals
