#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collector/model/heap.h"
#include "collector/model/samples.h"

namespace hperf {
inline namespace model {

enum class EndingKind : uint8_t { kUnknown, kExit, kSignal, kExec, kKilled, kRunning };

// As in reports. Empty for kUnknown.
const char* ending_name(EndingKind kind);

struct ProcessEnding {
  EndingKind kind = EndingKind::kUnknown;
  std::optional<int64_t> status;
  std::string signal;
  std::optional<int64_t> thread_id;
};

// What the hooks add to one timed call: to its own figure, and to its caller's.
struct HookCost {
  double inside = 0;
  double outside = 0;
};

struct Counter {
  std::string name;
  bool available = false;  // In a Profile: in every process that asked for it. If not, its values are missing.
  bool multiplexed = false;
  std::string reason;
  HookCost hook_cost;
};

enum class Timing : uint8_t { kExact, kFast, kLean };

// As in reports.
const char* timing_name(Timing timing);

// A file of the user's code.
struct Module {
  std::string path;
  std::string build_id;  // In hexadecimal. Empty if it has none.
};

// One program image of one process.
struct Process {
  std::string image_id;
  std::optional<int64_t> pid;
  std::optional<int64_t> parent_pid;
  std::optional<int64_t> rank;
  std::optional<int64_t> job_ranks;
  std::string program;
  std::vector<std::string> command;
  std::string host;
  bool first = false;
  bool forked = false;
  int64_t run_start_ns = 0;
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  std::optional<int64_t> skipped_ns;  // Its age at `start_ns`, if that is the moment of a snapshot.
  int64_t threads = 0;                // How many thread profiles it has; 0 if unknown.
  ProcessEnding ending;
  std::string clock;
  Timing timing = Timing::kExact;
  std::optional<Sampling> sampling;
  bool records_waits = false;
  bool instrumented = false;
  std::optional<HookCost> hook_ns;
  std::vector<Counter> counters;  // Those that were requested.
  std::vector<std::string> notes;
  std::optional<ProcessHeap> heap;
  std::vector<Module> modules;  // The program, and those of the user's libraries that were seen to run.
};

}  // namespace model
}  // namespace hperf
