// Allocation sites, mappings, the peak and the curve of live bytes. The table of live blocks is private to the agent.
#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "agent/format/units.h"

namespace hperf::format {

// Class c holds the sizes up to 2^c.
inline constexpr uint32_t kSizeClasses = 48;
constexpr uint32_t size_class(uint64_t size) { return size > 1 ? std::bit_width(size - 1) : 0; }

struct SizeCounts {
  uint64_t blocks[kSizeClasses];
};

// Live bytes that remember their value at the process's peak: before the first change after a new peak, the writer
// saves `bytes` in `at_peak` and that peak in `peak_seen`.
struct LiveBytes {
  int64_t bytes;
  int64_t at_peak;
  int64_t peak_seen;
};

constexpr int64_t bytes_at_peak(const LiveBytes& live, int64_t peak) {
  return live.peak_seen == peak ? live.at_peak : live.bytes;
}

inline constexpr uint32_t kMaxSiteFrames = 256;

// Among a site's frames, this ends its stack. What follows are frames from further out that its node's path lacks,
// because they are not instrumented or are filtered out. Each is there once, in no order.
inline constexpr CodeAddress kFramesOffPath = code_address(0, 2);

// One stack that allocated. `frame_count` CodeAddresses follow: return addresses, innermost first, starting in the
// caller of the allocator. With a node they end in the machine frame that holds that node's function, if it was
// reached. What is live is the sum of `own` and `foreign`.
struct alignas(kUnit) Site {
  uint64_t allocs;
  uint64_t alloc_bytes;
  uint64_t temporaries;
  uint64_t own_frees;
  LiveBytes own;              // changed by the thread that allocates here
  uint32_t first_size_class;  // holds the blocks that `other_sizes` does not
  Ref other_sizes;            // SizeCounts or none

  uint64_t foreign_frees;
  LiveBytes foreign;  // changed by other threads, so never above 0
  Ref previous;
  Ref node;    // or none
  Ref thread;  // private
  uint32_t frame_count;
  uint16_t truncated;  // the stack went on, beyond kMaxSiteFrames or where it could not be followed

  // Since layout 2. A site of mappings counts them in `allocs` and `alloc_bytes`, and keeps what is live in `own`,
  // against the peak of the mapped bytes. Its `foreign_frees` equals `allocs` while nothing is live.
  uint16_t is_mapping;
  // What nothing pointed to. Valid with LeakSearch::kDone.
  uint32_t lost_blocks;
  uint64_t lost_bytes;
};

inline std::span<const CodeAddress> frames_of(const Site& site) {
  return {reinterpret_cast<const CodeAddress*>(&site + 1), site.frame_count};
}

// A site of a folded thread that still has live blocks. Other threads may free them, so it stays where it is.
struct KeptSite {
  Ref previous;
  Ref site;
  Ref node;  // in the sum, in place of the site's own
};

// Since layout 2. What a site held at the end of a short stretch, as one thread saw it. A site's room can be used
// again, so a point counts only from the first that the site's own thread made.
struct SitePoint {
  Ref previous;
  Ref site;
  Ticks start;
  Ticks end;
  int64_t live_bytes;
  int64_t max_bytes;  // within the stretch
  uint64_t allocs;
  uint64_t alloc_bytes;
};

// The curve has a row for each doubling of the time since Header::start, so its resolution is 1/256 of that time.
inline constexpr uint32_t kCurveRows = 40;
inline constexpr uint32_t kCurveRowPoints = 256;

struct CurvePoint {
  Ticks time;  // of the last change in this slot; 0 for a slot without any
  int64_t live_bytes;
  int64_t max_bytes;
  uint64_t resident_bytes;  // 0 where it was not read. Since layout 2, without the agent's pages
};

struct CurveRow {
  CurvePoint points[kCurveRowPoints];
};

// While other threads run, a thread may hold back this many bytes from ProcessHeap::live_bytes.
inline constexpr int64_t kHeapBatchBytes = 16 * 1024;

struct ProcessHeap {
  int64_t live_bytes;
  int64_t peak_bytes;
  Ticks peak_time;
  uint32_t most_threads;  // that used the heap at one time. With more than one, the peak is within as many batches
  Ref curve[kCurveRows];  // CurveRow or none
};

// How the search for lost blocks went.
enum class LeakSearch : uint32_t {
  kNone,  // the process is running, or it was killed
  kDone,
  kConfined,      // it could start no helper, or not read /proc
  kThreadsRan,    // some thread could not be stopped
  kNoRoom,        // for the search's tables
  kUnseenBlocks,  // the answer depends on unrecorded blocks, which cannot be told from this allocator's free memory
  kFailed,        // the memory or the agent's tables were not as expected
};

// The highest reading of the resident size, without the agent's pages.
struct ResidentPeak {
  int64_t bytes;
  int64_t heap_bytes;    // live then, whether resident or not
  int64_t mapped_bytes;  // resident then; negative if that is unknown
};

// Since layout 2. Mapped bytes are those that the program has mapped for itself, and has had access to.
struct ProcessMemory {
  int64_t mapped_bytes;
  int64_t mapped_peak_bytes;
  ResidentPeak resident_peak;
  int64_t agent_resident_bytes;  // the highest reading
  uint64_t last_resident_bytes;  // as the process ended; 0 if it was not read
  LeakSearch leak_search;
  uint32_t lost_mappings;  // for want of room. With any, the mapped bytes are unknown
};

static_assert(sizeof(Site) == 128);

}  // namespace hperf::format
