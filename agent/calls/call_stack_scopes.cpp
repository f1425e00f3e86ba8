// Named scopes. A helper, such as a guard's constructor or an interpreter's hook, may open one and return, and another
// may close it. Calls must nest, so such a scope moves out to the helper's caller, and ends when the other returns.
#include <algorithm>

#include "agent/calls/call_stack.h"
#include "agent/recording/recording_clock.h"

namespace hperf {
namespace {

// More than these, left open by one call, were forgotten and end with it.
constexpr size_t kMaxMovedScopes = 8;

struct MovedScope {
  format::Function* function;
  std::string_view label;
  format::Ticks earlier;
  bool counted;
};

}  // namespace

void CallStack::enter_scope(std::string_view name, std::string_view label, uintptr_t sp, format::Ticks began) {
  const bool enabled = is_enabled();
  drop_dead(sp, began);
  if (enabled) open_pending();
  Frame* frame = push_scope(tree_.scope_named(name), label);
  if (frame != nullptr && enabled) open(*frame, began);
}

// A scope lives in its caller's machine frame, like an inlined function.
Frame* CallStack::push_scope(format::Function* function, std::string_view label) {
  const uintptr_t site = function != nullptr ? hash_text(text_at(function->scope_name)) : 0;
  Frame* frame = push_pending(function, site, tls.top->limit, tls.top->call_site, kScopeFrame);
  if (frame == nullptr || label.empty()) return frame;
  if (labels_ == nullptr) labels_ = allocate_array<Label>(kMaxOpenLabels);
  if (labels_ == nullptr || open_labels_ == kMaxOpenLabels) return frame;
  Label& kept = labels_[open_labels_++];
  kept.size = std::min(label.size(), sizeof kept.text);
  std::memmove(kept.text, label.data(), kept.size);
  frame->label = open_labels_;
  return frame;
}

std::string_view CallStack::label_of(const Frame& frame) const {
  if (frame.label == 0) return "";
  return {labels_[frame.label - 1].text, labels_[frame.label - 1].size};
}

void CallStack::leave_scope(std::string_view name, uintptr_t sp, format::Ticks now) {
  drop_dead(sp, now);
  Frame* helper = nullptr;
  Frame* frame = tls.top;
  for (int looked = 0; frame != frames_ && looked < kLongestSearch; ++looked, --frame) {
    if (!frame->has(kScopeFrame)) {
      helper = frame;
    } else if (!frame->has(kEndedFrame) && text_at(frame->function->scope_name) == name) {
      if (helper == nullptr) {
        close_down_to(frame, now);
        return close_top(now, 0);
      }
      make_slow(*helper);
      for (; frame != helper; ++frame) frame->flags |= kEndedFrame;
      return;
    }
  }
}

// A scope counts as one call, on the last path that it has. Its stays on earlier ones show as inherited.
void CallStack::leave_among_scopes(const Frame& call, format::Ticks now) {
  const Frame* last = &call;
  while (last != tls.top && last[1].has(kScopeFrame) && !last[1].has(kEndedFrame | kFlatFrame)) ++last;
  if (static_cast<size_t>(last - &call) > kMaxMovedScopes) last = &call;
  close_down_to(last, now);

  MovedScope moved[kMaxMovedScopes];
  size_t count = 0;
  for (; tls.top != &call; close_top(now, 0)) {
    Frame& scope = *tls.top;
    const bool counted = !scope.has(kPendingFrame | kIgnoredFrame | kInheritedFrame);
    moved[count++] = {scope.function, label_of(scope), time_so_far(scope, now), counted};
    scope.node->calls -= counted;
    scope.flags |= kInheritedFrame;
  }
  close_top(now, 0);
  while (tls.top->has(kEndedFrame)) close_top(now, 0);

  while (count-- > 0) {
    const bool counted = moved[count].counted;
    if (counted) open_pending();
    Frame* scope = push_scope(moved[count].function, moved[count].label);
    if (scope == nullptr || !counted) continue;
    scope->earlier = moved[count].earlier;
    open(*scope, 0);
  }
}

}  // namespace hperf
