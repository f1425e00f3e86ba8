// A private copy of all that a recording holds, with its links checked and turned into indices. It is taken in one
// quick pass, so that a running process has little time to change under it.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "agent/format/calls.h"
#include "agent/format/events.h"
#include "agent/format/recording.h"
#include "collector/capture/live_process.h"
#include "collector/capture/recording_reader.h"
#include "collector/capture/time_base.h"
#include "collector/model/costs.h"
#include "collector/model/heap.h"
#include "collector/support/key_index.h"
#include "collector/support/large_vector.h"
#include "collector/symbols/loaded_file.h"

namespace hperf::capture {

struct Callee {
  bool is_scope;
  uint32_t index;  // in Capture::scopes or Capture::entries
};

// A format::Node, in half the room.
struct CapturedNode {
  uint32_t parent;  // an earlier one, or kNoIndex
  uint32_t callee;  // in CapturedThread::callees; kNoIndex only with kExcluded
  uint32_t extra;   // or kNoIndex. Its `folded_into` is a node, and its `flat_caller` a callee, or kNoIndex
  uint16_t flags;
  uint64_t calls;
  format::Ticks total;
  format::Ticks min;
  format::Ticks max;
  float min_overhead;  // in ticks
  float max_overhead;
  double agent_time;
};

inline bool has_flag(const CapturedNode& node, format::NodeFlag flag) { return (node.flags & flag) != 0; }

struct OpenCall {
  uint32_t node;
  format::Ticks start;    // or kOpenUntimed
  format::Ticks seen_at;  // when a running process's node was read, else 0
};

struct CapturedBucket {
  uint32_t callee;
  uint32_t bucket;
  format::LatencyBucket sums;
};

struct CapturedStack {
  uint32_t node;  // of the innermost instrumented call, or kNoIndex
  bool truncated;
  std::vector<uint32_t> returns;  // in Capture::returns, innermost first
};

struct CapturedSite {
  CapturedStack stack;
  HeapCosts costs;
  std::vector<std::pair<uint32_t, int64_t>> sizes;  // class and blocks
  MappedSizes mapped;
  std::vector<uint32_t> off_path;  // in Capture::returns: see format::kFramesOffPath
  format::Ref ref = 0;
  std::vector<format::SitePoint> points;  // in order of time
};

// The next few name a stack by its index in CapturedThread::stacks, and a place by that in Capture::places.
struct CapturedSample {
  uint32_t stack;
  int64_t count;
  int64_t sampled_ns;
};

struct CapturedMoment {
  format::Ticks time;
  uint32_t stack;
};

// As format::WaitObject. The indices may be kNoIndex.
struct CapturedObject {
  uint32_t variable;  // in Capture::variables
  uint32_t allocated_at;
  std::string name;
};

struct CapturedWait {
  format::WaitKind kind;
  uint32_t stack;
  uint32_t object;  // in Capture::objects, or kNoIndex
  int64_t count = 0;
  format::Ticks total = 0;
  format::Ticks max = 0;
  std::vector<std::pair<uint32_t, format::Ticks>> causes;  // by place
};

struct CapturedOpenWait {
  format::OpenWait record;
  CapturedWait wait;
  std::string file;  // of its descriptor, where /proc knew
  std::vector<uint32_t> held_by;
};

struct CapturedThread {
  format::Ref ref = 0;
  format::Thread record{};
  std::string name;
  format::Ticks start = 0;
  format::Ticks end = 0;           // no tick of this thread is later
  std::optional<uint64_t> cpu_ns;  // its CPU clock at `end`, where it had not ended and /proc knew

  bool has_live_times = false;  // `record.cpu.latest` comes from /proc
  // The latest stretch in which the process was not paused.
  format::Ticks recording_since = 0;
  format::Ticks recording_until = 0;
  std::vector<Callee> callees;
  std::vector<CapturedBucket> latency;
  std::deque<CapturedNode> nodes;
  std::vector<format::NodeExtra> extras;
  std::vector<OpenCall> open;  // in the order of `nodes`
  std::vector<CapturedSite> sites;
  std::vector<CapturedStack> stacks;
  std::vector<CapturedSample> samples;
  std::vector<CapturedMoment> moments;  // in order
  std::vector<CapturedWait> waits;
  std::vector<format::Event> wait_events;  // in order; their Refs are indices
  std::optional<CapturedOpenWait> open_wait;

  // In no order. `function` is an index in `callees`. Each has Capture::words_per_event() in `event_words`.
  LargeVector<format::Event> events;
  std::vector<uint64_t> event_words;
  std::unordered_map<uint64_t, std::string> labels;  // by serial

  double elapsed(const OpenCall& call) const {
    return call.start == format::kOpenUntimed ? 0 : double(excess(call.seen_at != 0 ? call.seen_at : end, call.start));
  }
};

struct CapturedCallPlace {
  uint32_t callee;          // in Capture::entries
  uint32_t return_address;  // in Capture::returns
  bool is_inlined;
};

struct TickTag {
  std::string tag;
  format::TickTotals totals;
};

// How a process ended, as its parent saw it.
struct KnownEnding {
  format::Ending ending;
  int code;
};

struct CaptureOptions {
  std::optional<LiveProcess> process;
  bool snapshot = false;
  std::optional<KnownEnding> ending;  // used where the recording has none
  bool timelines = true;
  std::function<bool(const format::Thread&)> skips;  // asked of each thread that has ended
  std::function<void()> starts;                      // told of each attempt
};

struct Capture {
  format::Header header{};
  std::string run_id, image_id, program, command, host, include_patterns, exclude_patterns;
  bool snapshot = false;
  bool damaged = false;
  std::string proc_folder;  // empty unless the process lives
  TimeBase time;
  format::Ticks end = 0;

  std::vector<symbols::LoadedModule> modules;
  KeyIndex entries;  // of CodeAddresses
  KeyIndex returns;
  KeyIndex variables;
  std::vector<uint32_t> unhooked;  // in `entries`
  std::vector<CapturedCallPlace> call_places;
  std::vector<CapturedStack> places;
  std::vector<CapturedObject> objects;
  std::vector<std::string> scopes;
  std::vector<CapturedThread> threads;  // oldest first, and at least one
  std::vector<TickTag> ticks;
  std::vector<format::CurvePoint> curve;  // in order of time

  bool has(format::HeaderFlag flag) const { return (header.flags & flag) != 0; }
  bool was_searched() const { return header.memory.leak_search == format::LeakSearch::kDone && !snapshot; }
  bool has_mappings() const { return header.layout_version > 1 && header.memory.lost_mappings == 0; }
  size_t words_per_event() const { return header.counter_count + (header.has_cpu_time != 0 ? 1 : 0); }
  // Counters are those of the header, and then cpu-time.
  bool counted(const CapturedThread& thread, size_t counter) const {
    return counter == header.counter_count || thread.record.counter_errors[counter] == 0;
  }
};

Capture take_capture(RecordingReader& file, const CaptureOptions& options);

format::Ticks read_clock(format::Clock clock);

// Throws InputError unless it can serve as part of a file's name.
std::string read_image_id(RecordingReader& file);
std::vector<symbols::LoadedModule> read_modules(RecordingReader& file);
// Throws InputError if there is none.
symbols::LoadedModule read_module(RecordingReader& file, uint32_t id);

}  // namespace hperf::capture
