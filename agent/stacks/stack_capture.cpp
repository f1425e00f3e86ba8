#include "agent/stacks/stack_capture.h"

#include <algorithm>
#include <utility>

#include "agent/base/loaded_module.h"
#include "agent/calls/leaving.h"
#include "agent/format/stacks.h"
#include "agent/recording/modules.h"
#include "agent/recording/recording_clock.h"
#include "agent/stacks/stack_switches.h"

namespace hperf::agent {

void StackCapture::begin_walk() {
  frame_count_ = word_count_ = 0;
  repeatable_ = true;
  unused_frame_pointer_ = &first_frame_pointer_;
}

bool StackCapture::add_and_step(Registers& frame, const FrameRule& rule) {
  if (rule.module_id == 0 && frame.ip != 0) return cross_generated_code(frame);
  frames_[frame_count_++] = format::code_address(rule.module_id, frame.ip);
  const Registers callee = frame;
  const bool stepped = walker_->step(frame, rule);
  if (stepped && rule.base != FrameRule::Base::kSignalFrame) {
    note_words_read(callee, frame, rule);
  } else if (rule.can_step()) {
    repeatable_ = false;
  }
  return stepped;
}

// It has no unwind table that we know of, but most generators keep the chain of frame pointers.
bool StackCapture::cross_generated_code(Registers& frame) {
  constexpr int kMostFrames = 1024;
  frames_[frame_count_++] = format::kGeneratedCode;
  repeatable_ = false;
  for (int count = 0; count < kMostFrames && walker_->step(frame, kFrameRecordRule); ++count) {
    if (is_within_module(frame.ip)) return g_rules.rule_at(frame.ip, walker_->patience()).can_step();
  }
  return false;
}

// Whether `caller` has called the machine frame of `open`. That moves outwards past the calls that prove to be dead.
bool StackCapture::reaches(const ShadowFrame*& open, const Registers& callee, const Registers& caller,
                           const FrameRule& rule) const {
  for (; open != calls_->stack.bottom(); --open) {
    if (open->call_site == caller.ip && open->base() > callee.sp) return true;
    if (rule.base == FrameRule::Base::kSignalFrame || !calls_->machine.is_dead_at(*open, caller.sp)) break;
  }
  return false;
}

CapturedStack StackCapture::up_to_open_call(const Registers& caller) {
  const ShadowFrame* const top_before = tls.top;
  const bool has_switched = follow_stack_switch(*calls_, *walker_, caller);
  if (calls_->top_is_dead_at(caller.sp)) drop_dead(*calls_, caller.sp, g_clock.now());
  begin_walk();
  const ShadowFrame* open = tls.top;
  bool is_whole = false;
  last_caller_ = {};
  for (Registers frame = caller; !is_whole && frame_count_ < format::kMaxSiteFrames;) {
    const Registers callee = frame;
    const FrameRule rule = g_rules.rule_at(frame.ip);
    if (!add_and_step(frame, rule)) {
      is_whole = walker_->is_outermost(callee, rule);
      break;
    }
    is_whole = reaches(open, callee, frame, rule);
    last_caller_ = frame;
  }
  if (open != tls.top) drop_down_to(*calls_, open, g_clock.now());
  repeatable_ &= tls.top == top_before && !has_switched;
  return result(open->node, is_whole);
}

// Moves past the calls that lie in the machine frame below `caller`. Returns whether the path shows that frame.
bool StackCapture::pass_open_calls(const ShadowFrame*& open, const Registers& caller) const {
  bool has_function = false, has_hidden = false;
  for (; open != calls_->stack.bottom() && calls_->machine.is_dead_at(*open, caller.sp); --open) {
    has_function |= !open->has(kScopeFrame);
    has_hidden |= open->has(kFlatFrame | kPendingFrame | kIgnoredFrame) || (open->node->flags & format::kExcluded) != 0;
  }
  return has_function && !has_hidden;
}

// The cache compares no more than the return addresses that are added here, so that the usual stack, which has none,
// costs nothing more. Any further frame would move the stack pointer, which is part of the cache's key.
CapturedStack StackCapture::with_frames_off_path(const CapturedStack& stack) {
  constexpr uint32_t kMostOffPath = 32;
  const ShadowFrame* open = tls.top;
  if (stack.is_cut || open == calls_->stack.bottom() || last_caller_.ip == 0) return stack;
  const uint32_t first = frame_count_ + 1, limit = std::min(first + kMostOffPath, format::kMaxSiteFrames);
  const bool notes_words = repeatable_ && calls_->machine.fiber() == 0 && calls_->machine.side_stack().size == 0;
  uint32_t count = first, count_before_start_up = first, words_before_start_up = word_count_;
  Registers frame = last_caller_;
  uintptr_t return_slot = frame.sp + g_rules.rule_at(format::address_of(frames_[frame_count_ - 1])).return_offset;
  pass_open_calls(open, frame);
  for (uint32_t steps = 0; steps < format::kMaxSiteFrames && count < limit; ++steps) {
    const FrameRule rule = g_rules.rule_at(frame.ip);
    const uintptr_t ip = frame.ip;
    if (rule.module_id == 0 || rule.base == FrameRule::Base::kSignalFrame || !walker_->step(frame, rule)) break;
    const auto* const word =
        reinterpret_cast<const uintptr_t*>(std::exchange(return_slot, frame.sp + rule.return_offset));
    const format::CodeAddress address = format::code_address(rule.module_id, ip);
    if (!pass_open_calls(open, frame) && std::find(frames_ + first, frames_ + count, address) == frames_ + count) {
      frames_[count++] = address;
      if (notes_words && word_count_ < std::size(words_)) words_[word_count_++] = {word, *word};
    }
    // libc's frames below a thread's first function say nothing.
    if (open != calls_->stack.bottom() || !libc_range().contains(ip)) {
      count_before_start_up = count;
      words_before_start_up = word_count_;
    }
  }
  word_count_ = words_before_start_up;
  if (count_before_start_up == first) return stack;
  std::sort(frames_ + first, frames_ + count_before_start_up);
  frames_[frame_count_] = format::kFramesOffPath;
  frame_count_ = count_before_start_up;
  return result(stack.node, true);
}

CapturedStack StackCapture::innermost(const Registers& caller, uint32_t count) {
  begin_walk();
  for (Registers frame = caller; frame_count_ < count && add_and_step(frame, g_rules.rule_at(frame.ip));) {
  }
  return result(nullptr, true);
}

CapturedStack StackCapture::of_interrupted(const ucontext_t& context) {
  const StackWalker::InHandler in_handler(*walker_, context);
  Registers frame = registers_of(context);
  ++frame.ip;  // as if it were a return address, which is looked up one byte back
  if (calls_->machine.can_switch_in_handler()) follow_stack_switch(*calls_, *walker_, frame);
  walker_->begin_interrupted(context);
  begin_walk();
  const ShadowFrame* open = tls.top;
  while (open != calls_->stack.bottom() && calls_->machine.is_dead_at(*open, frame.sp)) --open;
  while (frame_count_ < format::kMaxSiteFrames) {
    const Registers callee = frame;
    const FrameRule rule = g_rules.rule_at(frame.ip, walker_->patience());
    if (!add_and_step(frame, rule)) return result(open->node, walker_->is_outermost(callee, rule));
    if (reaches(open, callee, frame, rule)) return result(open->node, true);
  }
  return result(open->node, false);
}

// The frame pointer's register often holds other things, so it matters only once a step has used it.
void StackCapture::note_words_read(const Registers& callee, const Registers& caller, const FrameRule& rule) {
  const auto word_at = [](uintptr_t address) { return reinterpret_cast<const uintptr_t*>(address); };
  const auto note = [&](const uintptr_t* address) {
    repeatable_ &= word_count_ < std::size(words_);
    if (repeatable_ && address != nullptr) words_[word_count_++] = {address, *address};
  };
  repeatable_ &= !rule.returns_by_register;
  if (!repeatable_) return;
  const bool by_frame_pointer = rule.frame_pointer == FrameRule::FramePointer::kSavedAtFramePointer;
  if (rule.base != FrameRule::Base::kFromStackPointer || by_frame_pointer) {
    note(std::exchange(unused_frame_pointer_, nullptr));
  }
  if (rule.base == FrameRule::Base::kSavedAtFramePointer) note(word_at(callee.fp + rule.base_offset));
  note(word_at(caller.sp + rule.return_offset));
  if (rule.frame_pointer != FrameRule::FramePointer::kUnchanged) {
    unused_frame_pointer_ = word_at((by_frame_pointer ? callee.fp : caller.sp) + rule.frame_pointer_offset);
  }
}

CapturedStack StackCapture::result(format::Node* node, bool is_whole) const {
  const std::span frames(frames_, frame_count_);
  uint64_t hash = mix(mix(1, reinterpret_cast<uintptr_t>(node)), is_whole);
  for (const format::CodeAddress frame : frames) hash = mix(hash, frame);
  return {frames, node, !is_whole, hash};
}

format::Ref StackCapture::remember(StackCache& cache, const StackCache::Search& failed, format::Ref record) {
  if (record != 0 && repeatable_ && load_relaxed(g_suspensions.unloading) == 0)
    cache.add(failed, {words_, word_count_}, record);
  return record;
}

}  // namespace hperf::agent
