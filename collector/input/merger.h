#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "collector/input/heap_merger.h"
#include "collector/input/load.h"
#include "collector/input/time_merger.h"
#include "collector/model/thread_profile.h"
#include "collector/report/allowance.h"

namespace hperf::input {

// Functions of different threads are the same if this is.
std::string identity_of(const Function& function);

// Sums thread profiles into a Profile one at a time. What it keeps grows with the program, hardly with their number.
class Merger {
 public:
  Merger(const LoadOptions& options, report::MemoryAllowance& memory) : options_(options), memory_(memory) {}

  // Throws InputError, without a file's name.
  void add(ThreadProfile part);
  bool empty() const { return profile_.threads.empty(); }
  Profile finish();

 private:
  struct SeenImage {
    Index process = kNone;
    int64_t threads = 0;
  };

  Index add_process(const ThreadProfile& part);
  CallTree take_tree(ThreadProfile& part) const;
  void attach_sites(ThreadProfile& part, CallTree& tree);
  Index add_function(Function function);
  void check_room(const ThreadProfile& part, const CallTree& tree) const;
  Index counter_named(const std::string& name);
  void add_counters(ThreadProfile& part, CallTree& tree);
  void note_unrecorded(const ThreadProfile& part);
  void add_ticks(const ThreadProfile& part);
  void add_to_rank(const Process& process, const CallTree& tree);
  void adapt_timeline(ThreadProfile& part, const std::vector<Index>& functions) const;
  void finish_functions();
  void warn_of_gaps();

  LoadOptions options_;
  report::MemoryAllowance& memory_;
  Profile profile_;
  TreeBuilder tree_;
  FrameMerger frames_;
  HeapMerger heap_;
  TimeMerger times_;
  std::map<std::string, SeenImage> images_;
  std::unordered_map<std::string, Index> functions_;
  std::map<std::string, Tick> ticks_;
  std::map<int64_t, Rank> ranks_;
  std::vector<bool> is_plumbing_;  // For each function, in a job of ranks.
  std::vector<size_t> threads_with_counter_;
  double magnitude_ = 0;
};

}  // namespace hperf::input
