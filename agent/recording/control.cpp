#include "agent/recording/control.h"

#include <sys/mman.h>

#include "agent/platform/syscall.h"
#include "agent/recording/recording.h"

namespace hperf::agent {

// Remapping zero bytes of a shared mapping makes a second one.
void map_control_page() {
  if (system_calls_forbidden()) return;
  if (sys(SYS_mremap, &header(), 0, page_size(), MREMAP_MAYMOVE | MREMAP_FIXED, &g_control) > 0) {
    atomic_or(header().flags, format::kTakesPauses);
    return;
  }
  unmap_control_page();
  g_control.header.pause_switches = header().pause_switches;
}

void unmap_control_page() {
  if (!system_calls_forbidden())
    sys(SYS_mmap, &g_control, page_size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

}  // namespace hperf::agent
