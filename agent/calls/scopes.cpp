#include "agent/calls/scopes.h"

#include "agent/calls/entering.h"
#include "agent/calls/leaving.h"
#include "agent/calls/saved_calls.h"

namespace hperf::agent {
namespace {

// More than these, left open by one call, were forgotten and end with it.
constexpr size_t kMaxMovedScopes = 8;

struct MovedScope {
  format::Function* function;
  std::string_view label;
  format::Ticks earlier;
  bool counted;
};

// A scope lives in its caller's machine frame, like an inlined function.
ShadowFrame* push_scope(ThreadCalls& calls, format::Function* function, std::string_view label) {
  const uintptr_t site = function != nullptr ? hash_text(text_at(function->scope_name)) : 0;
  ShadowFrame* frame = push_pending(calls, function, site, tls.top->limit, tls.top->call_site, kScopeFrame);
  if (frame != nullptr && !label.empty()) frame->label = calls.labels.open(label);
  return frame;
}

}  // namespace

void enter_scope(ThreadCalls& calls, std::string_view name, std::string_view label, uintptr_t sp, format::Ticks began) {
  const bool enabled = is_enabled();
  drop_dead(calls, sp, began);
  if (enabled) open_pending(calls);
  ShadowFrame* frame = push_scope(calls, calls.tree.scope_named(name), label);
  if (frame != nullptr && enabled) open_frame(calls, *frame, began);
}

void leave_scope(ThreadCalls& calls, std::string_view name, uintptr_t sp, format::Ticks now) {
  drop_dead(calls, sp, now);
  ShadowFrame* helper = nullptr;
  ShadowFrame* frame = tls.top;
  for (int looked = 0; frame != calls.stack.bottom() && looked < ShadowStack::kLongestSearch; ++looked, --frame) {
    if (!frame->has(kScopeFrame)) {
      helper = frame;
    } else if (!frame->has(kEndedFrame) && text_at(frame->function->scope_name) == name) {
      if (helper == nullptr) {
        drop_down_to(calls, frame, now);
        return leave_top(calls, now);
      }
      make_slow(*helper);
      for (; frame != helper; ++frame) frame->flags |= kEndedFrame;
      return;
    }
  }
}

// A scope counts as one call, on the last path that it has. Its stays on earlier ones show as inherited.
void leave_among_scopes(ThreadCalls& calls, const ShadowFrame& call, format::Ticks now) {
  const ShadowFrame* last = &call;
  while (last != tls.top && last[1].has(kScopeFrame) && !last[1].has(kEndedFrame | kFlatFrame)) ++last;
  if (static_cast<size_t>(last - &call) > kMaxMovedScopes) last = &call;
  drop_down_to(calls, last, now);

  MovedScope moved[kMaxMovedScopes];
  size_t count = 0;
  for (; tls.top != &call; leave_top(calls, now)) {
    ShadowFrame& scope = *tls.top;
    const bool counted = !scope.has(kPendingFrame | kIgnoredFrame | kInheritedFrame);
    moved[count++] = {scope.function, calls.labels.text_of(scope.label), time_so_far(scope, now), counted};
    scope.counting_node().calls -= counted;
    scope.flags |= kInheritedFrame;
  }
  leave_top(calls, now);
  while (tls.top->has(kEndedFrame)) leave_top(calls, now);

  while (count-- > 0) {
    const bool counted = moved[count].counted;
    if (counted) open_pending(calls);
    ShadowFrame* scope = push_scope(calls, moved[count].function, moved[count].label);
    if (scope == nullptr || !counted) continue;
    scope->earlier = moved[count].earlier;
    open_frame(calls, *scope, 0);
  }
}

}  // namespace hperf::agent
