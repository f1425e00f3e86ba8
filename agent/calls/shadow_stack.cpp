#include "agent/calls/shadow_stack.h"

#include <sys/mman.h>

#include <algorithm>

#include "agent/settings/settings.h"

namespace hperf::agent {
namespace {

constexpr size_t kFirstCapacity = 128;

}  // namespace

bool ShadowStack::start(format::Node& root) {
  if (capacity_ > kFirstCapacity) release();
  if (frames_ == nullptr && !grow()) return false;
  // Outermost scopes share this limit, so it must outrank every stack address.
  frames_[0] = {.node = &root, .limit = INTPTR_MAX, .prediction = &root.first_child};
  folded_depth_ = 0;
  tls.top = frames_;
  return true;
}

void ShadowStack::shrink() {
  HPERF_CHECK(empty());
  frames_[0].prediction = &frames_[0].node->first_child;
  const uintptr_t kept = round_up(reinterpret_cast<uintptr_t>(frames_ + kFirstCapacity), page_size());
  const auto end = reinterpret_cast<uintptr_t>(frames_ + capacity_);
  if (end > kept && !system_calls_forbidden()) sys(SYS_madvise, kept, end - kept, MADV_DONTNEED);
}

void ShadowStack::release() {
  release_array(frames_, capacity_);
  release_array(counts_, capacity_);
  *this = {};
}

bool ShadowStack::grow() {
  const size_t used = frames_ == nullptr ? 0 : size() + 1;
  const size_t capacity = std::max(kFirstCapacity, 2 * capacity_);
  auto* frames = allocate_array<ShadowFrame>(capacity);
  auto* counts = g_settings.counter_count > 0 ? allocate_array<FrameCounts>(capacity) : nullptr;
  if (frames == nullptr || (counts == nullptr && g_settings.counter_count > 0)) {
    release_array(frames, capacity);
    release_array(counts, capacity);
    add_note(format::kOutOfRoom);
    return false;
  }
  std::copy_n(frames_, used, frames);
  if (counts != nullptr) std::copy_n(counts_, used, counts);
  release_array(frames_, capacity_);
  release_array(counts_, capacity_);
  frames_ = frames;
  counts_ = counts;
  capacity_ = capacity;
  tls.top = frames + std::max<size_t>(used, 1) - 1;
  return true;
}

uint32_t ShadowStack::depth() const {
  const format::Node& node = *tls.top->node;
  return (node.flags & format::kFlat) != 0 ? size() : ContextTree::depth_below(node) + folded_depth_;
}

void ShadowStack::mark_jump_target() {
  make_slow(*tls.top);
  tls.top->flags |= kJumpTargetFrame;
}

}  // namespace hperf::agent
