// Sums threads' samples and waits.
#pragma once

#include <map>
#include <tuple>

#include "collector/input/frame_merger.h"
#include "collector/model/thread_profile.h"

namespace hperf::input {

// Hangs the thread's samples and waits in its tree: below their instrumented call, or else from the root.
void attach_samples_and_waits(ThreadProfile& part, CallTree& tree);

// The sum of its counts and times of this kind.
double magnitude_of_times(const ThreadProfile& part);

class TimeMerger {
 public:
  // It also renumbers what the thread and its timeline refer to.
  void add(ThreadProfile& part, const Renumbering& renumber, bool keeps_shares);
  void finish(Profile& profile);

 private:
  Index add_wait(const Wait& wait, const Renumbering& renumber);

  std::vector<Sample> samples_;
  std::vector<Wait> waits_;
  std::map<std::tuple<Index, Index, bool>, Index> sample_rows_;
  std::map<std::tuple<Index, Index, bool, WaitKind, std::string, bool>, Index> wait_rows_;
  std::map<std::pair<Index, Index>, size_t> cause_rows_;  // By wait and frame.
};

}  // namespace hperf::input
