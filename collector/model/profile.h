// A whole run, as every command and the page read it. collector/input sums it from thread profiles.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "collector/model/call_tree.h"
#include "collector/model/function.h"
#include "collector/model/heap.h"
#include "collector/model/process.h"
#include "collector/model/timeline.h"

namespace hperf {
inline namespace model {

// Of the sum of the ended threads whose names have no sum of their own.
inline constexpr std::string_view kNameOfOtherThreads = "[other threads]";

// One thread's part of one of the profile's samples, or else of one of its waits.
struct StackShare {
  Index sample = kNone;
  Index wait = kNone;
  StackCosts costs;
};

struct Thread {
  Index process = kNone;
  int64_t id = 0;
  std::string name;
  bool main = false;
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  int64_t calls = 0;
  int64_t total_ns = 0;  // Time in instrumented functions.
  std::optional<int64_t> overhead_ns;
  int64_t heap_overhead_ns = 0;  // The part of that which is known to have gone on allocations.
  int64_t filtered_calls = 0;    // They ran the hooks, but are in no other figure.
  int64_t merged_threads = 0;    // How many threads that had ended it is the sum of; 0 for one of its own.
  int64_t events = 0;
  int64_t dropped_events = 0;
  std::optional<ThreadTimes> times;
  std::optional<SampleTotals> samples;
  std::optional<OpenWait> open_wait;
  std::array<int64_t, static_cast<size_t>(WaitKind::kPreempted)> waited_ns = {};  // By kind.
  std::vector<Index> open;               // Functions open at the end, outermost first.
  CallTree tree;                         // Only with LoadOptions::thread_trees.
  std::vector<StackShare> stack_shares;  // Likewise.
  bool tree_omitted = false;             // Given up by LoadOptions::trim_threads.
  Timeline timeline;                     // Only with LoadOptions::timelines.
};

struct Tick {
  std::string tag;
  int64_t count = 0;
  int64_t total_ns = 0;
  int64_t min_ns = 0;
  int64_t max_ns = 0;
  // After a snapshot, each is known only if it is a new record.
  bool has_min = true;
  bool has_max = true;

  std::optional<int64_t> shortest_ns() const { return has_min ? std::optional(min_ns) : std::nullopt; }
  std::optional<int64_t> longest_ns() const { return has_max ? std::optional(max_ns) : std::nullopt; }
};

struct Rank {
  int64_t number = 0;
  std::string host;
  std::vector<CallCosts> functions;  // One for each of Profile::functions, like the next.
  std::vector<int64_t> plumbing_ns;  // The self time of the standard library's functions that fold into it.
};

struct Profile {
  std::string run_id;
  std::string folder;              // That of the first report.
  std::vector<std::string> files;  // The reports that were read.
  bool snapshot = false;
  bool raw = false;             // Whether the profiler's own cost is still in the times.
  bool chosen_threads = false;  // Others were left out, but the peak of the heap is still the whole process's.
  bool chosen_processes = false;
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  std::vector<Process> processes;  // Never empty.
  std::vector<Thread> threads;
  std::vector<Function> functions;
  CallTree tree;  // Summed over all threads.
  std::vector<Counter> counters;
  FrameTable unwound;
  std::set<std::string_view> unrecorded;  // Keys of optional metrics that some thread lacks.
  std::optional<Heap> heap;               // If absent, every heap figure must be shown as missing.
  std::vector<Sample> samples;
  std::vector<Wait> waits;
  std::vector<Tick> ticks;
  std::vector<Rank> ranks;            // Ascending; empty outside MPI and Slurm.
  std::vector<std::string> warnings;  // About the input, not about the program.
};

// The run's first process (in a job, that of the lowest rank), or the earliest one that was loaded.
const Process& first_process(const Profile& profile);

// Leaves only the program in each command, for what is made to be passed on.
void drop_arguments(Profile& profile);

// The position of an available counter, or kNone.
Index counter_index(const Profile& profile, std::string_view name);

// Sums over all threads: `total_ns` is the time in instrumented functions.
Costs overall_costs(const Profile& profile);

// The run as one function, which is timed if any was. Estimates only move time between functions, so it has none.
Function whole_run(const Profile& profile);

// Whether every process was searched for lost blocks, and whether every one has its mappings.
bool knows_lost_blocks(const Profile& profile);
bool knows_mappings(const Profile& profile);

// The process with the highest resident size, or null.
const Process* largest_resident_process(const Profile& profile);

// Whether an instrumented function or a scope ran.
bool has_timed_calls(const Profile& profile);

// Sets each function's `costs`, its `counters` and what follows from them, from `tree`.
void sum_functions(Profile& profile);

// For each of the profile's functions, whether it is among these.
std::vector<bool> mask_of(const Profile& profile, const std::vector<Index>& functions);

// Several functions as one, under the first one's name. Time in which they call each other counts once.
Function sum_of(const Profile& profile, const std::vector<Index>& functions);

// No function is in two groups.
using FunctionGroups = std::vector<std::vector<Index>>;
std::vector<Function> sums_of(const Profile& profile, const FunctionGroups& groups);

// Adds a placeholder function such as "[deeper]".
Index add_marker(Profile& profile, const std::string& name);

// Whether some timeline leaves events out.
bool is_thinned(const Profile& profile);

// The most that the hooks add to one timed call in any process; 0 if unknown.
HookCost costliest_hooks(const Profile& profile);
double hook_ns(const Profile& profile);

int64_t thread_count(const Profile& profile);

}  // namespace model
}  // namespace hperf
