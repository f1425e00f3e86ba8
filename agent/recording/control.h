// `hperf pause` and `hperf resume` write to the recording's header, since the agent has no thread to talk to and a
// signal would interrupt the program. The header is mapped once more at a fixed place, where a hook tests it in one
// instruction.
#pragma once

#include "agent/base/atomic.h"
#include "agent/format/recording.h"
#include "agent/platform/cpu.h"

namespace hperf::agent {

struct alignas(kLargestPageBytes) ControlPage {
  format::Header header;
};
inline constinit ControlPage g_control{};

// Even while the process records.
[[gnu::always_inline]] inline uint32_t pause_switches() { return load_relaxed(g_control.header.pause_switches); }
[[gnu::always_inline]] inline bool is_paused() { return pause_switches() % 2 != 0; }

// While it records: since when, or 0 if it has never been paused.
inline format::Ticks last_resumption() {
  return pause_switches() != 0 ? g_control.header.switched_at[pause_switches() % format::kPauseSwitchesKept] : 0;
}

// For a new recording, or one that has moved to another file.
void map_control_page();
// The process has no recording, and must not follow its parent's.
void unmap_control_page();

}  // namespace hperf::agent
