#include "agent/calls/scopes.h"

#include "agent/calls/entering.h"
#include "agent/calls/fast_path.h"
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

// It matches no function's call.
uint64_t scope_key() { return ~load_acquire(g_epoch.value); }

bool has_name(const format::Function& scope, const char* name) {
  for (const char letter : text_at(scope.scope_name)) {
    if (*name++ != letter) return false;
  }
  return *name == '\0';
}

// A scope lives in its caller's machine frame, like an inlined function.
ShadowFrame* push_scope(ThreadCalls& calls, format::Function* function, std::string_view label) {
  const uint32_t site = function != nullptr ? function->scope_name : 0;
  ShadowFrame* frame = push_pending(calls, function, site, tls.top->limit, tls.top->call_site, kScopeFrame);
  if (frame != nullptr && !label.empty()) frame->label = calls.labels.open(label);
  return frame;
}

}  // namespace

void enter_scope(ThreadCalls& calls, std::string_view name, std::string_view label, uintptr_t sp, format::Ticks began) {
  const uint64_t key = scope_key();
  const bool enabled = is_enabled();
  drop_dead(calls, sp, began);
  if (enabled) open_pending(calls);
  ShadowFrame* frame = push_scope(calls, calls.tree.scope_named(name), label);
  if (frame == nullptr || !enabled) return;
  open_frame(calls, *frame, began);
  if (frame->flags != kScopeFrame || (frame->node->flags & format::kExcluded) != 0) return;
  frame->node->key = key;
  calls.tree.note_recent_scope(frame[-1].node, name.data(), *frame->node);
}

// The name is compared anew each time, since it may lie in a buffer.
bool enter_known_scope(ThreadCalls& calls, const char* name, uintptr_t sp) {
  ShadowFrame* top = tls.top;
  format::Node* node = calls.tree.recent_scope(top->node, name);
  if (node == nullptr || node->key != scope_key() || !calls.stack.takes_predictions() || calls.top_is_dead_at(sp))
    return false;
  format::Function& function = function_of(*node);
  if (!has_name(function, name)) return false;
  ShadowFrame& frame = push_slow_frame(&function, function.scope_name, top->limit, top->call_site, kScopeFrame);
  frame.node = node;
  frame.prediction = &node->first_child;
  ++node->calls;
  start_timing(&frame, *node);
  return true;
}

bool is_plain_scope_on_top(const ThreadCalls& calls, const char* name, uintptr_t sp) {
  const ShadowFrame& top = *tls.top;
  return top.key == 0 && top.flags == kScopeFrame && top.label == 0 && top.node->key == scope_key() &&
         top.waited == 0 && top.earlier == 0 && top.node->start > format::kOpenUntimed && !calls.top_is_dead_at(sp) &&
         has_name(*top.function, name);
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
