#include "agent/process/vfork.h"

#include <algorithm>
#include <utility>

#include "agent/process/image.h"
#include "agent/process/threads.h"
#include "agent/recording/recording_clock.h"

namespace hperf {

void note_vfork() {
  if (tls.context != nullptr) tls.context->calls_at_vfork = tls.context->calls.size();
}

std::span<SavedFrame> close_vfork_calls(std::span<SavedFrame> room) {
  const Busy busy;
  if (busy.is_nested() || is_sealed() || tls.context == nullptr || g_salt.value == 0 || sys(SYS_getpid) == g_image.pid)
    return {};
  CallStack& calls = tls.context->calls;
  const size_t count = calls.size() - std::min(calls.size(), std::exchange(tls.context->calls_at_vfork, SIZE_MAX));
  room = room.first(std::min(count, room.size()));
  calls.save(count, room);
  for (size_t closed = 0; closed < count; ++closed) calls.drop_top(g_clock.now());
  return room;
}

void reopen_vfork_calls(std::span<const SavedFrame> calls) {
  const Busy busy;
  if (calls.empty()) return;
  note_vfork();
  tls.context->calls.reopen(calls);
}

}  // namespace hperf
