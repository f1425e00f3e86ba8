#include "agent/heap/resident_size.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <iterator>
#include <utility>

#include "agent/base/files.h"
#include "agent/base/own_descriptors.h"
#include "agent/base/own_mappings.h"
#include "agent/base/page_map.h"
#include "agent/heap/mapping_table.h"
#include "agent/launch/confinement.h"
#include "agent/recording/recording.h"
#include "agent/recording/recording_clock.h"

namespace hperf::agent {
namespace {

constexpr uint64_t kLeastGapMicroseconds = 2000;
constexpr uint64_t kGapsInRun = 32;
// Readings may take a hundredth of the run, and a little more at first. Their cost is estimated, since the clock would
// also count the time for which the thread is pre-empted.
constexpr uint64_t kRunOverCost = 100, kFreeNs = 2'000'000, kNsForReading = 20'000, kNsForRange = 1000, kNsForPage = 10;
// For kernels that cannot skip untouched pages.
constexpr uint64_t kLargestRangeAsked = uint64_t{64} << 30;
// Memory that is about to go is worth a reading of its own from this size, and this share of the peak.
constexpr uint64_t kLeastBytesLeaving = uint64_t{1} << 20, kShareWorthReading = 16;

constinit struct {
  bool is_reading;
  format::Ticks due;
  format::Ticks affordable;
  uint64_t cost_ns;
  uint64_t entries[512];  // too large for the program's stack
} readings{};

long read_statm() {
  char fields[128] = {};
  if (const long result = read_file("/proc/thread-self/statm", fields); result < 0) return result;
  long pages = 0;
  if (const char* second = std::strchr(fields, ' ')) std::from_chars(second + 1, std::end(fields), pages);
  return pages * static_cast<long>(page_size());
}

// Of ranges that come in order. Neighbours are asked about together.
class ResidentBytes {
 public:
  explicit ResidentBytes(PageMap& pages) : pages_(pages) {}

  void add(AddressRange range) {
    if (range.start != pending_.end()) {
      total();
      pending_.start = range.start;
    }
    pending_.size += range.size;
  }

  // Negative if the kernel did not tell.
  long total() {
    const AddressRange range = std::exchange(pending_, {});
    if (range.size == 0 || bytes_ < 0) return bytes_;
    readings.cost_ns += kNsForRange;
    if (range.size > kLargestRangeAsked && !pages_.can_skip()) return bytes_ = -1;
    // The program may unmap a range meanwhile, which mincore takes for an error.
    pages_.for_each_run(range, [&](AddressRange run, PageState state) {
      readings.cost_ns += run.size / page_size() * kNsForPage;
      if (state != PageState::kAbsent) bytes_ += static_cast<long>(run.size);
    });
    return bytes_;
  }

 private:
  PageMap& pages_;
  AddressRange pending_;
  long bytes_ = 0;
};

long take_reading(int64_t heap_bytes) {
  const long whole = read_statm();
  if (whole <= 0) return whole;
  PageMap pages(readings.entries);
  if (pages.lacks_descriptor()) return -EMFILE;
  const long own = with_own_mappings([&](std::span<const AddressRange> ranges) {
    ResidentBytes resident(pages);
    for (const AddressRange range : ranges) resident.add(range);
    return resident.total();
  });
  if (own < 0 || own >= whole) return 0;

  format::ProcessMemory& memory = header().memory;
  memory.agent_resident_bytes = std::max(memory.agent_resident_bytes, own);
  if (whole - own > memory.resident_peak.bytes) {
    ResidentBytes mapped(pages);
    g_mappings.for_each(MappingUse::kProgram, [&](const Mapping& mapping) {
      if (mapping.site != 0) mapped.add(mapping.range);
    });
    memory.resident_peak = {whole - own, heap_bytes, mapped.total()};
  }
  return whole - own;
}

uint64_t read_now(format::Ticks now, int64_t heap_bytes) {
  if (system_calls_forbidden() || !atomic_replace(readings.is_reading, false, true)) return 0;
  const SignalsBlocked blocked;  // a fatal one would find the list of own mappings locked
  const long bytes = has_new_seccomp_filter() ? 0 : with_own_descriptors([&] { return take_reading(heap_bytes); });
  g_clock.refresh_anchor(now);
  readings.cost_ns += kNsForReading;
  const uint64_t microseconds_to_earn = (std::max(readings.cost_ns, kFreeNs) - kFreeNs) * kRunOverCost / 1000;
  store_relaxed(readings.affordable, header().start + g_clock.ticks_in_microseconds(microseconds_to_earn));
  store_relaxed(readings.due, now + std::max((now - header().start) / kGapsInRun,
                                             g_clock.ticks_in_microseconds(kLeastGapMicroseconds)));
  store_release(readings.is_reading, false);
  return std::max(bytes, 0L);
}

}  // namespace

void forget_resident_readings() {
  readings.is_reading = false;
  readings.due = readings.affordable = readings.cost_ns = 0;
}

uint64_t read_resident_size(format::Ticks now, int64_t heap_bytes, uint64_t leaving_bytes) {
  const uint64_t peak = load_relaxed(header().memory.resident_peak.bytes);
  const bool much_leaves = leaving_bytes >= std::max(kLeastBytesLeaving, peak / kShareWorthReading);
  if (now < load_relaxed(readings.affordable) || (now < load_relaxed(readings.due) && !much_leaves)) return 0;
  return read_now(now, heap_bytes);
}

void read_last_resident_size() {
  header().memory.last_resident_bytes = read_now(g_clock.now(), load_relaxed(header().heap.live_bytes));
}

}  // namespace hperf::agent
