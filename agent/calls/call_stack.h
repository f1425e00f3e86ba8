// A thread's open calls, and every change to them that is not the hooks' usual one. All of it runs with the gate busy.
// The top frame is `tls.top`; below the first call lies a frame for the tree's root.
#pragma once

#include <span>
#include <string_view>

#include "agent/base/address_range.h"
#include "agent/calls/call_tree.h"
#include "agent/calls/hook_state.h"
#include "agent/calls/meter.h"
#include "agent/calls/sampler.h"
#include "agent/calls/timeline.h"

namespace hperf {

// An open call, apart from any thread's records: to carry it into a forked child, or over a fiber's pause.
struct SavedFrame {
  uintptr_t function;
  uintptr_t site;
  uintptr_t limit;
  uintptr_t call_site;
  std::string_view scope_name;  // in the recording; `function` is 0 for a scope
  format::Ticks earlier;        // a paused fiber's call has run this long; else 0
};

// What the unwinder knows of the machine frame that called the enter hook.
struct CallerFrame {
  uintptr_t base;
  uint32_t module_id;
  bool is_function_itself;  // the hook's function is the machine function, so this may be a real entry
};

class CallStack {
 public:
  // `stack_top` is the upper end of the thread's own machine stack.
  bool start(Arena& arena, format::Thread& thread, EventBudget budget, uintptr_t stack_top);
  // Closes all calls and gives back what has grown. Hooks may still follow.
  void end(format::Ticks now);
  void release();

  CallTree& tree() { return tree_; }
  Timeline& timeline() { return timeline_; }
  Meter& meter() { return meter_; }
  uintptr_t stack_top() const { return stack_top_; }
  bool empty() const { return tls.top == frames_; }
  // Whether the top frame has a node that a callee may be looked up under, with no more than a check of its position.
  bool takes_guesses() const { return tls.top->guess != &g_no_guess; }
  // Whether the top frame is a function that shares its caller's machine frame.
  bool top_is_inlined() const {
    return size() > 1 && !tls.top->has(kScopeFrame) && tls.top[-1].limit == tls.top->limit;
  }
  void mark_jump_target() {
    make_slow(*tls.top);
    tls.top->flags |= kJumpTargetFrame;
  }
  // Of the innermost call, as the timeline counts it.
  uint32_t depth() const;

  // call_stack_enter.cpp
  void enter(const Call& call, const CallerFrame& caller, format::Ticks began);
  // For a known node whose key and position the caller has checked.
  void enter_known(format::Node& node, uint64_t key, uintptr_t position, uintptr_t call_site);
  void reopen(std::span<const SavedFrame> frames);

  // call_stack_exit.cpp
  void leave(const Call& call, format::Ticks now);
  void leave_top(format::Ticks now) { close_top(now, 0); }
  // Closes the calls whose machine frames cannot be there while the stack pointer is at `sp`.
  void drop_dead(uintptr_t sp, format::Ticks now);
  void drop_top(format::Ticks now) { close_top(now, format::kUnfinished); }

  // call_stack_scopes.cpp
  void enter_scope(std::string_view name, std::string_view label, uintptr_t sp, format::Ticks began);
  void leave_scope(std::string_view name, uintptr_t sp, format::Ticks now);

  // Frames on a stack inside the thread's own, or above it, count as lying below all of its own.
  intptr_t rank(uintptr_t address) const {
    constexpr intptr_t kForeign = intptr_t{1} << 56;
    return static_cast<intptr_t>(address) - (address > stack_top_ || guest_stack_.contains(address) ? kForeign : 0);
  }
  // Whether the top frame's base is at or below `address`.
  bool top_ends_by(uintptr_t address) const { return !empty() && rank(tls.top->base() - 1) <= rank(address - 1); }
  AddressRange guest_stack() const { return guest_stack_; }
  void set_guest_stack(AddressRange stack) { guest_stack_ = stack; }

  // How many of the innermost calls lie on `stack`.
  size_t count_within(AddressRange stack) const;
  // Of the innermost `count` calls, saves the outermost that fit.
  void save(size_t count, std::span<SavedFrame> saved) const;
  // Saves them with their time so far, and closes them.
  void pause(size_t count, std::span<SavedFrame> saved, format::Ticks now);
  size_t size() const { return tls.top - frames_; }

  // call_stack.cpp: charges to the innermost call.
  void charge_pause(format::Ticks since);
  void charge_counts();
  // Returns whether that took a pause.
  bool charge_waiting(format::Ticks now);

 private:
  // How far below the top an exit looks for its frame.
  static constexpr int kLongestSearch = 64;
  static constexpr size_t kMaxOpenLabels = 64;
  struct Label {
    size_t size;
    char text[format::kMaxLabelBytes];
  };
  struct Counts {
    uint64_t values[format::kMaxCounters + 1];  // and room for the time waited
  };

  static format::Function& function_in(const Frame& frame) {
    return frame.key == 0 ? *frame.function : function_of(*frame.node);
  }
  static bool holds(const Frame& frame, uintptr_t function) {
    return format::address_of(function_in(frame).address) == function;
  }
  // Gives the frame its slow-path fields, and a slow exit.
  static void make_slow(Frame& frame);
  bool ensure_room();
  void add_waiting(format::Ticks waited, format::Ticks in_pause);

  bool settle_top(const Call& call, const CallerFrame& caller, format::Ticks now);
  Frame* push_pending(format::Function* function, uintptr_t site, uintptr_t limit, uintptr_t call_site, uint16_t flags);
  void open_pending();
  void open(Frame& frame, format::Ticks began);
  void open_flat(Frame& frame);

  Frame* push_scope(format::Function* function, std::string_view label);
  static format::Ticks time_so_far(const Frame& frame, format::Ticks now);
  std::string_view label_of(const Frame& frame) const;
  void leave_among_scopes(const Frame& call, format::Ticks now);

  void close_down_to(const Frame* frame, format::Ticks now);
  void close_top(format::Ticks now, uint8_t event_flags);
  void close_timed(Frame& frame, format::Ticks now, uint8_t event_flags);
  void close_flat(Frame& frame, format::Ticks duration);
  uint64_t choose_window(Frame& frame, format::Ticks duration);
  void time_callers(Frame& frame, format::Ticks start);
  bool add_event(Frame& frame, format::Ticks start, format::Ticks duration, uint8_t event_flags);

  Frame* frames_;
  Counts* counts_;  // beside each frame, when there are counters: their growth within the call
  size_t capacity_;
  uintptr_t stack_top_;
  AddressRange guest_stack_;
  Label* labels_;
  size_t open_labels_;
  Sampler sampler_;
  CallTree tree_;
  Meter meter_;
  Timeline timeline_;
};

}  // namespace hperf
