#include "agent/calls/saved_calls.h"

#include <algorithm>

#include "agent/calls/entering.h"
#include "agent/calls/leaving.h"
#include "agent/recording/modules.h"

namespace hperf::agent {

size_t count_calls_within(const ThreadCalls& calls, AddressRange stack) {
  const ShadowFrame* frame = tls.top;
  while (frame != calls.stack.bottom() && stack.contains(frame->base() - 1)) --frame;
  return tls.top - frame;
}

void save_calls(size_t count, std::span<SavedFrame> saved) {
  HPERF_CHECK(saved.size() <= count);
  const ShadowFrame* first = tls.top + 1 - count;
  std::transform(first, first + saved.size(), saved.begin(), [](const ShadowFrame& frame) {
    const format::Function& function = function_in(frame);
    return SavedFrame{format::address_of(function.address), frame.hook_site(), frame.limit, frame.call_site,
                      function.scope_name != 0 ? text_at(function.scope_name) : std::string_view()};
  });
}

void pause_calls(ThreadCalls& calls, size_t count, std::span<SavedFrame> saved, format::Ticks now) {
  save_calls(count, saved);
  for (; count > 0; drop_top(calls, now)) {
    ShadowFrame& frame = *tls.top;
    make_slow(frame);
    const bool whole_is_known = frame.has(kResumedFrame) || !frame.has(kInheritedFrame | kPendingFrame | kIgnoredFrame);
    if (--count >= saved.size() || !whole_is_known || frame.has(kFlatFrame)) continue;
    saved[count].earlier = time_so_far(frame, now);
    frame.flags |= kPausedFrame;
  }
}

void reopen_calls(ThreadCalls& calls, std::span<const SavedFrame> saved, format::Ticks since) {
  for (const SavedFrame& call : saved) {
    const bool is_scope = call.function == 0;
    format::Function* function =
        is_scope ? calls.tree.scope_named(call.scope_name) : calls.tree.function_at(call.function, locate(call.site));
    ShadowFrame* frame =
        push_pending(calls, function, call.site, call.limit, call.call_site, is_scope ? kScopeFrame : 0);
    if (frame == nullptr || call.earlier == 0) continue;
    frame->earlier = call.earlier;
    frame->flags |= kResumedFrame;
  }
  if (is_enabled()) open_pending(calls, since);
}

format::Ticks time_so_far(const ShadowFrame& frame, format::Ticks now) {
  HPERF_CHECK(frame.key == 0);
  const format::Ticks start = frame.start() + frame.overhead / format::kOverheadPerTick;
  return frame.earlier + (frame.start() > format::kOpenUntimed && now > start ? now - start : 0);
}

}  // namespace hperf::agent
