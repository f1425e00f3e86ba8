#include "agent/counters/core_pmus.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <charconv>

#include "agent/platform/syscall.h"

namespace hperf {
namespace {

constexpr CorePmus kKernelsChoice{.count = 1};

// Names differ by CPU: cpu_lowpower, armv9_cortex_a520, apple_icestorm_pmu. But only a core's PMU has the file "cpus".
// Gives 0 for any other.
uint32_t core_pmu_type(long devices, const char* name) {
  const long device = sys(SYS_openat, devices, name, O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (device < 0) return 0;
  const long file =
      sys(SYS_faccessat, device, "cpus", F_OK) == 0 ? sys(SYS_openat, device, "type", O_RDONLY | O_CLOEXEC) : -1;
  sys(SYS_close, device);
  if (file < 0) return 0;
  char text[16] = {};
  sys(SYS_read, file, text, sizeof text);
  sys(SYS_close, file);
  uint32_t type = 0;
  std::from_chars(text, text + sizeof text, type);
  return type;
}

}  // namespace

CorePmus find_core_pmus(const char* devices_folder) {
  const long devices = sys(SYS_openat, AT_FDCWD, devices_folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (devices < 0) return kKernelsChoice;
  CorePmus pmus{};
  alignas(dirent64) char entries[512];
  for (long size = 0; (size = sys(SYS_getdents64, devices, entries, sizeof entries)) > 0;) {
    for (long at = 0; at < size && pmus.count < kMaxCoreKinds;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries + at);
      if (const uint32_t type = core_pmu_type(devices, entry->d_name)) pmus.types[pmus.count++] = type;
      at += entry->d_reclen;
    }
  }
  sys(SYS_close, devices);
  return pmus.count > 1 ? pmus : kKernelsChoice;
}

CorePmus core_pmus() {
  static CorePmus known;
  static constinit std::atomic<bool> claimed, ready;
  if (ready.load(std::memory_order_acquire)) return known;
  const CorePmus found = find_core_pmus("/sys/bus/event_source/devices");
  if (!claimed.exchange(true)) {
    known = found;
    ready.store(true, std::memory_order_release);
  }
  return found;
}

}  // namespace hperf
