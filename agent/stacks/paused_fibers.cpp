#include "agent/stacks/paused_fibers.h"

#include <algorithm>
#include <bit>

#include "agent/calls/saved_calls.h"

namespace hperf::agent {
namespace {

constexpr size_t kMaxFiberFrames = 1024;
constexpr size_t kMaxPauseBytes = size_t{256} << 20;
constexpr size_t kPauseChunkBytes = size_t{1} << 20;

// `capacity` SavedFrames follow.
struct FiberPause {
  size_t capacity;
  FiberPlace place;
  size_t frame_count;

  std::span<SavedFrame> frames() { return {reinterpret_cast<SavedFrame*>(this + 1), frame_count}; }
};

// A fiber uses its key again and again.
constinit struct {
  BriefLock lock;
  IdMap<FiberPause*> by_key;
  std::span<char> room;
  size_t taken;
} pauses{};

FiberPause* pause_with_room(uintptr_t key, size_t frames) {
  FiberPause* pause = pauses.by_key.find(mix(0, key));
  if (pause != nullptr && pause->capacity >= frames) return pause;
  const size_t capacity = std::bit_ceil(std::max<size_t>(frames, 4));
  const size_t size = sizeof(FiberPause) + capacity * sizeof(SavedFrame);
  if (pauses.room.size() < size && pauses.taken < kMaxPauseBytes) {
    if (char* chunk = allocate_array<char>(kPauseChunkBytes)) pauses.room = {chunk, kPauseChunkBytes};
    pauses.taken += kPauseChunkBytes;
  }
  if (pauses.room.size() < size) return pause;
  pause = reinterpret_cast<FiberPause*>(pauses.room.data());
  pauses.room = pauses.room.subspan(size);
  pause->capacity = capacity;
  return pauses.by_key.put(mix(0, key), pause) ? pause : nullptr;
}

}  // namespace

void pause_fiber(ThreadCalls& calls, size_t count, uintptr_t key, const FiberPlace& place, format::Ticks now) {
  const Locked locked(pauses.lock);
  FiberPause* pause = locked && key != 0 ? pause_with_room(key, std::min(count, kMaxFiberFrames)) : nullptr;
  if (pause != nullptr) *pause = {pause->capacity, place, std::min(count, pause->capacity)};
  pause_calls(calls, count, pause != nullptr ? pause->frames() : std::span<SavedFrame>(), now);
}

bool resume_fiber(ThreadCalls& calls, uintptr_t key, uintptr_t sp, format::Ticks now) {
  const Locked locked(pauses.lock);
  FiberPause* pause = locked ? pauses.by_key.find(mix(0, key)) : nullptr;
  if (pause == nullptr || pause->place.sp != sp) return false;
  calls.machine.set_side_stack(pause->place.stack);
  reopen_calls(calls, pause->frames(), now);
  return true;
}

void forget_paused_fibers() { pauses = {}; }

}  // namespace hperf::agent
