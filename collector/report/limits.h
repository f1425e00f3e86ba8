// What a reader accepts. docs/reports.md states each of these.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace hperf::report {

inline constexpr int kMaxJsonNesting = 64;
inline constexpr uint64_t kMaxReportBytes = uint64_t{64} << 30;
// Of one value that is parsed whole: a column of the tree, a table of the heap, one function or one event.
inline constexpr size_t kMaxValueBytes = size_t{256} << 20;
// Real reports shrink to about a twentieth. The ratio is not applied to small files.
inline constexpr uint64_t kMaxGzipRatio = 200;
inline constexpr uint64_t kGzipRatioFromBytes = uint64_t{64} << 20;
// What reading may take, by estimate. A byte of a gzipped file counts for the less of the two.
inline constexpr uint64_t kFreeMemoryBytes = uint64_t{32} << 20;
inline constexpr uint64_t kMemoryPerByte = 50;
inline constexpr uint64_t kMemoryPerGzippedByte = 250;
// A name, path or label is repeated in many rows, so the rest of a longer one is cut. Signatures stay whole.
inline constexpr size_t kMaxNameBytes = 4096;
// Each takes room in every path and every call.
inline constexpr size_t kMaxRunCounters = 32;
// Held in memory from one file, for its timeline or because it has no totals.
inline constexpr size_t kMaxLoadedEvents = 50'000'000;
// All counts, times and sizes of a run together, so that no sum of them can overflow.
inline constexpr double kMaxMagnitude = 9e18;

inline std::string bounded_name(std::string name) {
  if (name.size() <= kMaxNameBytes) return name;
  return name.substr(0, kMaxNameBytes) + "…";
}

}  // namespace hperf::report
