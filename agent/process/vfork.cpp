#include "agent/process/vfork.h"

#include <algorithm>
#include <utility>

#include "agent/calls/leaving.h"
#include "agent/process/image.h"
#include "agent/process/threads.h"
#include "agent/recording/recording_clock.h"

namespace hperf::agent {

void note_vfork() {
  if (tls.context != nullptr) tls.context->calls_at_vfork = tls.context->calls.stack.size();
}

std::span<SavedFrame> close_vfork_calls(std::span<SavedFrame> room) {
  const InsideAgent inside;
  if (inside.is_nested() || system_calls_forbidden() || tls.context == nullptr || g_epoch.value == 0 ||
      sys(SYS_getpid) == g_image.pid)
    return {};
  ThreadCalls& calls = tls.context->calls;
  const size_t count =
      calls.stack.size() - std::min(calls.stack.size(), std::exchange(tls.context->calls_at_vfork, SIZE_MAX));
  room = room.first(std::min(count, room.size()));
  save_calls(count, room);
  for (size_t closed = 0; closed < count; ++closed) drop_top(calls, g_clock.now());
  return room;
}

void reopen_vfork_calls(std::span<const SavedFrame> calls) {
  const InsideAgent inside;
  if (calls.empty()) return;
  note_vfork();
  reopen_calls(tls.context->calls, calls, 0);
}

}  // namespace hperf::agent
