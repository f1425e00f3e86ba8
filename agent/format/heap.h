// Allocation sites, the peak and the curve of live bytes. The table of live blocks is private to the agent.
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
  uint32_t truncated;  // the stack went on, beyond kMaxSiteFrames or where it could not be followed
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

// The curve has a row for each doubling of the time since Header::start, so its resolution is 1/256 of that time.
inline constexpr uint32_t kCurveRows = 40;
inline constexpr uint32_t kCurveRowPoints = 256;

struct CurvePoint {
  Ticks time;  // of the last change in this slot; 0 for a slot without any
  int64_t live_bytes;
  int64_t max_bytes;
  uint64_t resident_bytes;  // 0 where it was not read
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

static_assert(sizeof(Site) == 128);

}  // namespace hperf::format
