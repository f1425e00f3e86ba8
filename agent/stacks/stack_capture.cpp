#include "agent/stacks/stack_capture.h"

#include <utility>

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
  for (Registers frame = caller; !is_whole && frame_count_ < format::kMaxSiteFrames;) {
    const Registers callee = frame;
    const FrameRule rule = g_rules.rule_at(frame.ip);
    if (!add_and_step(frame, rule)) {
      is_whole = walker_->is_outermost(callee, rule);
      break;
    }
    is_whole = reaches(open, callee, frame, rule);
  }
  if (open != tls.top) drop_down_to(*calls_, open, g_clock.now());
  repeatable_ &= tls.top == top_before && !has_switched;
  return result(open->node, is_whole);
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
