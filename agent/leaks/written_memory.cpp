#include "agent/leaks/written_memory.h"

#include <sys/sysinfo.h>

#include "agent/base/loaded_module.h"
#include "agent/base/maps_file.h"
#include "agent/base/own_mappings.h"

namespace hperf::agent {
namespace {

// glibc aligns the heaps of its further arenas to this.
constexpr uintptr_t kArenaHeapBytes = uintptr_t{64} << 20;
// For kernels that cannot skip untouched pages, where each gigabyte takes a millisecond.
constexpr uintptr_t kLargestReservationAsked = uintptr_t{256} << 20, kMostBytesAsked = uintptr_t{2} << 40;

bool is_anonymous(std::string_view name) { return name.empty() || name == "[heap]" || name.starts_with("[anon:"); }

// Reading a device's memory may have effects.
bool is_ordinary_memory(std::string_view name) {
  if (name.starts_with("/dev/"))
    return name.starts_with("/dev/zero") || name.starts_with("/dev/shm/") || name.starts_with("/dev/hugepages/");
  if (name.starts_with('/'))
    return !name.starts_with("/sys/") && !name.starts_with("/proc/") && !name.starts_with("/dmabuf");
  return is_anonymous(name) || name.starts_with("[stack") || name.starts_with("[anon_shmem:");
}

bool is_swap_in_use() {
  struct sysinfo system {};
  return sys(SYS_sysinfo, &system) != 0 || system.freeswap != system.totalswap;
}

}  // namespace

std::span<WrittenMemory::Area> WrittenMemory::list_areas() {
  ScratchList<Area> areas(scratch_);
  const long result = for_each_maps_line(scratch_.take<char>(4096), [&](const MapsLine& line) {
    const bool anonymous = is_anonymous(line.name);
    const bool is_code = line.is_executable && !line.is_writable && !anonymous;
    if (is_code || !is_ordinary_memory(line.name)) return;
    const bool starts_heap = anonymous && round_up(line.range.start, kArenaHeapBytes) < line.range.end();
    areas.add({line.range, anonymous, line.is_readable || line.is_writable, line.is_writable, line.is_shared,
               starts_heap || line.name == "[heap]"});
  });
  return result == 0 ? areas.items() : std::span<Area>();
}

// The program may have come to use the libraries that the agent loaded.
std::span<const AddressRange> WrittenMemory::list_own_ranges() {
  constexpr size_t kRoomForItself = 4;
  const long count = with_own_mappings([](std::span<const AddressRange> own) { return static_cast<long>(own.size()); });
  const std::span<AddressRange> copy = scratch_.take<AddressRange>(std::max(count, 0L) + kRoomForItself);
  const long copied = with_own_mappings([&](std::span<const AddressRange> own) -> long {
    if (own.size() > copy.size()) return 0;
    return std::copy_if(own.begin(), own.end(), copy.begin(),
                        [](AddressRange range) {
                          return is_agent_code(range.start) ||
                                 range_of_module(reinterpret_cast<const void*>(range.start)).size == 0;
                        }) -
           copy.begin();
  });
  return copy.first(std::max(copied, 0L));
}

bool WrittenMemory::find_runs(std::span<const Area> areas) {
  std::span<const AddressRange> own = list_own_ranges();
  PageMap pages(scratch_.take<uint64_t>(512));
  if (own.empty() || scratch_.ran_out() || (!pages.is_exact() && is_swap_in_use())) return false;
  const bool can_skip = pages.can_skip();
  uintptr_t bytes_asked = 0;
  bool is_whole = true;
  for (const Area& area : areas) {
    if (!area.is_anonymous && !area.is_writable && !pages.is_exact()) continue;
    if (!can_skip && !area.is_accessible && area.range.size > kLargestReservationAsked) continue;
    if (!can_skip && (bytes_asked += area.range.size) > kMostBytesAsked) return false;
    for_each_part_outside(area.range, own, [&](AddressRange part) { is_whole &= add_runs(pages, area, part); });
  }
  if (std::all_of(runs().begin(), runs().end(), [](const Run& run) { return run.is_plain; })) return is_whole;
  page_copy_ = scratch_.take<uintptr_t>(page_size() / kWord);
  memory_file_ = sys(SYS_openat, AT_FDCWD, "/proc/thread-self/mem", O_RDONLY | O_CLOEXEC);
  return is_whole && memory_file_ >= 0;
}

bool WrittenMemory::add_runs(PageMap& pages, const Area& area, AddressRange part) {
  enum { kUnknown, kYes, kNo } is_open = kUnknown;
  return pages.for_each_run(part, [&](AddressRange run, PageState state) {
    if (state == PageState::kOfFile && !(area.is_shared && area.is_writable)) return;
    // A protection key may forbid what the area's rights allow.
    if (is_open == kUnknown && state != PageState::kAbsent) is_open = is_readable({run.start, 1}) ? kYes : kNo;
    runs_.add({run, state != PageState::kAbsent && is_open == kYes, area.may_be_arenas});
  });
}

std::span<const WrittenMemory::Run> WrittenMemory::runs_from(uintptr_t address) {
  const std::span<const Run> all = runs();
  if (latest_run_ >= all.size() || !all[latest_run_].range.contains(address)) {
    latest_run_ =
        std::partition_point(all.begin(), all.end(), [&](const Run& run) { return run.range.end() <= address; }) -
        all.begin();
  }
  return all.subspan(latest_run_);
}

// The memory file ignores protections, and fails where an access would wait for userfaultfd.
std::span<const uintptr_t> WrittenMemory::copy_page(AddressRange range) {
  const auto words = page_copy_.first(overlap_of(range, {page_of(range.start), page_size()}).size / kWord);
  if (sys(SYS_pread64, memory_file_, words.data(), words.size_bytes(), range.start) <= 0)
    std::fill(words.begin(), words.end(), 0);
  return words;
}

uintptr_t WrittenMemory::word_at(uintptr_t address) {
  const std::span<const Run> rest = runs_from(address);
  if (address % kWord != 0 || rest.empty() || !rest.front().range.contains(address)) return 0;
  if (rest.front().is_plain) return *reinterpret_cast<const uintptr_t*>(address);
  uintptr_t word = 0;
  sys(SYS_pread64, memory_file_, &word, sizeof word, address);
  return word;
}

}  // namespace hperf::agent
