#include "agent/stacks/stack_tree.h"

#include <utility>

namespace hperf::agent {
namespace {

uint32_t process_tree_frames;

}  // namespace

void StackTree::reset_process() { process_tree_frames = 0; }

void StackTree::start(Arena& arena, format::Thread& thread) {
  arena_ = &arena;
  thread_ = &thread;
  frame_count_ = 0;  // after a fork they are the parent's
  release();
}

void StackTree::release() {
  atomic_add(process_tree_frames, -std::exchange(frame_count_, 0));
  frames_.clear();
}

format::Ref StackTree::add(const CapturedStack& whole) {
  const auto root_id = [&](bool is_cut) { return mix(mix(1, reinterpret_cast<uintptr_t>(whole.node)), is_cut); };
  const auto id_of = [](uint64_t id, std::span<const format::CodeAddress> frames) {
    for (size_t index = frames.size(); index-- > 0;) id = mix(id, frames[index]);
    return id;
  };
  if (const format::Ref known = frames_.find(id_of(root_id(whole.is_cut), whole.frames))) return known;

  // The innermost frames are bounded by the size of the code.
  const bool is_past_limit = load_relaxed(process_tree_frames) >= format::kMaxTreeFrames && whole.frames.size() > 1;
  if (is_past_limit) add_note(format::kTreeLimitReached);
  const auto frames = is_past_limit ? whole.frames.first(1) : whole.frames;
  const bool is_cut = whole.is_cut || is_past_limit;
  uint64_t id = root_id(is_cut);
  format::Ref caller = 0;
  for (size_t index = frames.size(); index-- > 0;) {
    id = mix(id, frames[index]);
    format::Ref ref = frames_.find(id);
    if (ref == 0) {
      const auto frame = arena_->place<format::StackFrame>();
      if (!frame || !frames_.put(id, ref = frame.ref)) return 0;
      frame->caller = caller;
      frame->node = caller == 0 ? ref_of(whole.node) : 0;
      frame->is_cut = caller == 0 && is_cut;
      frame->address = frames[index];
      frame.publish(thread_->stack_frames);
      atomic_add(process_tree_frames, 1);
      ++frame_count_;
    }
    caller = ref;
  }
  return caller;
}

}  // namespace hperf::agent
