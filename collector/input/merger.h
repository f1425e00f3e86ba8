#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "collector/input/allowance.h"
#include "collector/input/load.h"
#include "collector/input/report.h"

namespace hperf {

// Adds reports to a profile one at a time. What it keeps grows with the program, hardly with the number of reports.
class Merger {
 public:
  Merger(const LoadOptions& options, MemoryAllowance& memory) : options_(options), memory_(memory) {}

  void add(Report report);
  bool empty() const { return profile_.threads.empty(); }
  Profile finish();

 private:
  struct Image {
    Index process = kNone;
    int64_t expected_threads = 0;
    int64_t threads = 0;
  };

  void check_room(const Report& report) const;
  Index add_process(Report& report);
  Index add_function(Function function);
  Index counter_named(const std::string& name);
  void add_counters(Report& report);
  void add_ticks(const Report& report);
  void attach_sites(Report& report, Index process);
  HeapCosts costs_of(const Site& site, Index process) const;
  void add_sites(const Heap& heap, Index process, const std::vector<Index>& functions, const std::vector<Index>& nodes);
  void add_to_rank(const Report& report);
  void renumber_timeline(Report& report, const std::vector<Index>& functions);
  void finish_functions();
  void warn_of_gaps();

  LoadOptions options_;
  MemoryAllowance& memory_;
  Profile profile_;
  Heap heap_;
  TreeBuilder tree_;
  std::map<std::string, Image> images_;
  std::unordered_map<std::string, Index> functions_;
  Interner files_;
  std::map<std::tuple<Index, Index, Index, int32_t, bool>, Index> frames_;
  std::map<std::tuple<Index, Index, bool, bool>, Index> sites_;
  std::map<std::string, Tick> ticks_;
  std::map<int64_t, Rank> ranks_;
  std::vector<size_t> threads_with_counter_;
  double magnitude_ = 0;
};

}  // namespace hperf
