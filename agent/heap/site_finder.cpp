#include "agent/heap/site_finder.h"

#include <algorithm>
#include <utility>

#include "agent/calls/leaving.h"
#include "agent/recording/recording_clock.h"

namespace hperf::agent {
namespace {

uint64_t process_frame_count;

}  // namespace

void SiteFinder::reset_process() { process_frame_count = 0; }

void SiteFinder::start(Arena& arena, format::Thread& thread, ThreadCalls& calls, StackWalker& walker) {
  arena_ = &arena;
  thread_ = &thread;
  calls_ = &calls;
  walker_ = &walker;
  kept_frames_ = 0;  // after a fork they are the parent's
  clear();
}

void SiteFinder::clear() {
  atomic_add(process_frame_count, -std::exchange(kept_frames_, 0));
  cache_.clear();
  sites_.clear();
}

format::Ref SiteFinder::unwind(const Registers& caller, const SiteCache::Search& failed) {
  const ShadowFrame* const top = tls.top;
  const uint64_t stack = walk(caller);
  const uint64_t id = mix(stack, reinterpret_cast<uintptr_t>(tls.top->node));
  format::Ref site = sites_.find(id);
  if (site == 0) site = add_site(id);
  if (site != 0 && repeatable_ && tls.top == top && load_relaxed(g_suspensions.unloading) == 0) {
    cache_.add(failed, {words_, word_count_}, site);
  }
  return site;
}

// Collects the frames up to that of the innermost instrumented call, closing any call that it finds dead on the way.
uint64_t SiteFinder::walk(Registers frame) {
  if (calls_->top_is_dead_at(frame.sp)) drop_dead(*calls_, frame.sp, g_clock.now());
  uint64_t hash = 0;
  frame_count_ = word_count_ = 0;
  repeatable_ = true;
  unused_frame_pointer_ = &first_frame_pointer_;
  for (bool more = true; more && frame_count_ < format::kMaxSiteFrames; truncated_ = more) {
    const FrameRule rule = g_rules.rule_at(frame.ip);
    hash = mix(hash, frames_[frame_count_++] = format::code_address(rule.module_id, frame.ip));
    const Registers callee = frame;
    more = walker_->step(frame, rule);
    if (more && rule.base != FrameRule::Base::kSignalFrame) {
      note_words_read(callee, frame, rule);
    } else if (rule.base != FrameRule::Base::kUnknown) {
      repeatable_ = false;
    }
    while (more && !calls_->stack.empty()) {
      if (tls.top->call_site == frame.ip && tls.top->base() > callee.sp) {
        more = false;
      } else if (rule.base != FrameRule::Base::kSignalFrame && calls_->top_is_dead_at(frame.sp)) {
        drop_top(*calls_, g_clock.now());
      } else {
        break;
      }
    }
  }
  return hash;
}

// The frame pointer's register often holds other things, so it matters only once a step has used it.
void SiteFinder::note_words_read(const Registers& callee, const Registers& caller, const FrameRule& rule) {
  const auto word_at = [](uintptr_t address) { return reinterpret_cast<const uintptr_t*>(address); };
  const auto note = [&](const uintptr_t* address) {
    repeatable_ &= word_count_ < std::size(words_);
    if (repeatable_ && address != nullptr) words_[word_count_++] = {address, *address};
  };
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

format::Ref SiteFinder::add_site(uint64_t id) {
  if (frame_count_ > 1 && load_relaxed(process_frame_count) + frame_count_ > format::kMaxStackFrames) {
    add_note(format::kStackLimitReached);
    frame_count_ = 1;
    truncated_ = true;
    id = mix(mix(1, frames_[0]), reinterpret_cast<uintptr_t>(tls.top->node));
    if (const format::Ref known = sites_.find(id)) return known;
  }
  const auto site = arena_->place<format::Site>(frame_count_ * sizeof frames_[0]);
  if (!site || !sites_.put(id, site.ref)) return 0;
  atomic_add(process_frame_count, frame_count_);
  kept_frames_ += frame_count_;
  site->node = ref_of(tls.top->node);
  site->thread = ref_of(thread_);
  site->frame_count = frame_count_;
  site->truncated = truncated_;
  std::copy_n(frames_, frame_count_, reinterpret_cast<format::CodeAddress*>(site.record + 1));
  site.publish(thread_->sites);
  return site.ref;
}

}  // namespace hperf::agent
