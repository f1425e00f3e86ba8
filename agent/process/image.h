// This program image of this process, and the start of its recording.
#pragma once

#include "agent/calls/hook_state.h"
#include "agent/recording/recording_map.h"

namespace hperf::agent {

enum class Phase { kNew, kStarting, kRecording, kOff };

struct ImageState {
  Phase phase = Phase::kNew;
  long pid = 0;
  uint64_t cpu_ns_at_start = 0;  // of the programs before an exec
  HookMode mode = kUnattached;   // the one that the settings call for
  bool records_heap = false;
  bool sees_allocator = false;  // no other malloc comes before ours
  bool calibrated = false;
};

inline ImageState g_image;

inline bool is_recording() { return load_acquire(g_image.phase) == Phase::kRecording; }

// Reads the settings and creates the recording. The first hook may come before any constructor, so this does only what
// is safe within malloc. Call inside the agent.
void start_image();
// In a forked child, in place of the parent's. It turns the phase off if it cannot. Returns what is to be unmapped
// once nothing more is needed from the parent's.
RecordingMap start_forked_recording(long pid);
void stop_recording();

// Loads the unwinder, once. Not from within libc or the loader.
void prepare_unwinder();

}  // namespace hperf::agent
