#include "agent/heap/site_finder.h"

#include <algorithm>
#include <utility>

namespace hperf::agent {
namespace {

uint64_t process_frame_count;

}  // namespace

void SiteFinder::reset_process() { process_frame_count = 0; }

void SiteFinder::start(Arena& arena, format::Thread& thread, StackCapture& capture) {
  arena_ = &arena;
  thread_ = &thread;
  capture_ = &capture;
  kept_frames_ = 0;  // after a fork they are the parent's
  clear();
}

void SiteFinder::clear() {
  atomic_add(process_frame_count, -std::exchange(kept_frames_, 0));
  cache_.clear();
  mapping_cache_.clear();
  sites_.clear();
}

format::Ref SiteFinder::find_for_mapping(const Registers& caller) {
  return capture_->find(mapping_cache_, caller, [this](const CapturedStack& stack) { return site_for(stack, true); });
}

format::Ref SiteFinder::site_for(CapturedStack stack, bool is_mapping) {
  if (!is_mapping) stack = capture_->with_frames_off_path(stack);  // for suppressions
  stack.hash = mix(stack.hash, is_mapping);
  if (const format::Ref known = sites_.find(stack.hash)) return known;
  if (stack.frames.size() > 1 && load_relaxed(process_frame_count) + stack.frames.size() > format::kMaxStackFrames) {
    add_note(format::kStackLimitReached);
    stack = {stack.frames.first(1), stack.node, true,
             mix(mix(1 + is_mapping, stack.frames[0]), reinterpret_cast<uintptr_t>(stack.node))};
    if (const format::Ref known = sites_.find(stack.hash)) return known;
  }
  const auto site = arena_->place<format::Site>(stack.frames.size_bytes());
  if (!site || !sites_.put(stack.hash, site.ref)) return 0;
  atomic_add(process_frame_count, stack.frames.size());
  kept_frames_ += stack.frames.size();
  site->node = ref_of(stack.node);
  site->thread = ref_of(thread_);
  site->frame_count = stack.frames.size();
  site->truncated = stack.is_cut;
  site->is_mapping = is_mapping;
  std::copy(stack.frames.begin(), stack.frames.end(), reinterpret_cast<format::CodeAddress*>(site.record + 1));
  site.publish(thread_->sites);
  return site.ref;
}

}  // namespace hperf::agent
