#include "agent/calls/call_stack.h"

#include <sys/mman.h>

#include <algorithm>

#include "agent/recording/recording_clock.h"

namespace hperf {
namespace {

constexpr size_t kFirstCapacity = 128;
// A pause that is shorter holds no context switch.
constexpr uint64_t kShortestWaitMicroseconds = 8;

}  // namespace

bool CallStack::start(Arena& arena, format::Thread& thread, EventBudget budget, uintptr_t stack_top) {
  if (capacity_ > kFirstCapacity) release();
  tls.top = frames_;
  if (frames_ == nullptr && !ensure_room()) return false;
  stack_top_ = stack_top;
  guest_stack_ = {};
  open_labels_ = 0;
  tree_.start(arena, thread);
  timeline_.start(arena, thread, budget, g_settings.counter_count + g_settings.cpu_time);
  // Outermost scopes share this limit, so it must outrank every stack address.
  frames_[0] = {.node = tree_.root(), .limit = INTPTR_MAX, .guess = &tree_.root()->first_child};
  tls.top = frames_;
  return true;
}

void CallStack::end(format::Ticks now) {
  while (!empty()) drop_top(now);
  tree_.release();
  frames_[0].guess = &tree_.root()->first_child;
  if (!is_sealed()) {
    const uintptr_t kept = round_up(reinterpret_cast<uintptr_t>(frames_ + kFirstCapacity), page_size());
    const auto end = reinterpret_cast<uintptr_t>(frames_ + capacity_);
    if (end > kept) sys(SYS_madvise, kept, end - kept, MADV_DONTNEED);
  }
}

void CallStack::release() {
  release_array(frames_, capacity_);
  release_array(counts_, capacity_);
  frames_ = nullptr;
  counts_ = nullptr;
  capacity_ = 0;
}

// The usual path pushes without a check, which is safe because it only enters nodes that were first entered here.
bool CallStack::ensure_room() {
  const size_t used = frames_ == nullptr ? 0 : size() + 1;
  if (used < capacity_) return true;
  const size_t capacity = std::max(kFirstCapacity, 2 * capacity_);
  auto* frames = allocate_array<Frame>(capacity);
  auto* counts = g_settings.counter_count > 0 ? allocate_array<Counts>(capacity) : nullptr;
  if (frames == nullptr || (counts == nullptr && g_settings.counter_count > 0)) {
    release_array(frames, capacity);
    release_array(counts, capacity);
    add_note(format::kOutOfRoom);
    return false;
  }
  std::copy_n(frames_, used, frames);
  if (counts != nullptr) std::copy_n(counts_, used, counts);
  release();
  frames_ = frames;
  counts_ = counts;
  capacity_ = capacity;
  tls.top = frames + std::max<size_t>(used, 1) - 1;
  return true;
}

void CallStack::make_slow(Frame& frame) {
  if (frame.key == 0) return;
  frame.function = &function_of(*frame.node);
  frame.site = frame.hook_site();
  frame.flags = frame.label = 0;
  frame.waited = frame.earlier = 0;
  frame.key = 0;
}

uint32_t CallStack::depth() const {
  const format::Node& node = *tls.top->node;
  return (node.flags & format::kFlat) != 0 ? size() : CallTree::depth_below(node);
}

size_t CallStack::count_within(AddressRange stack) const {
  const Frame* frame = tls.top;
  while (frame != frames_ && stack.contains(frame->base() - 1)) --frame;
  return tls.top - frame;
}

void CallStack::save(size_t count, std::span<SavedFrame> saved) const {
  const Frame* first = tls.top + 1 - count;
  std::transform(first, first + saved.size(), saved.begin(), [](const Frame& frame) {
    const format::Function& function = function_in(frame);
    return SavedFrame{format::address_of(function.address), frame.hook_site(), frame.limit, frame.call_site,
                      function.scope_name != 0 ? text_at(function.scope_name) : std::string_view()};
  });
}

format::Ticks CallStack::time_so_far(const Frame& frame, format::Ticks now) {
  const format::Ticks start = frame.node->start + frame.overhead / format::kOverheadPerTick;
  return frame.earlier + (frame.node->start > format::kOpenUntimed && now > start ? now - start : 0);
}

void CallStack::pause(size_t count, std::span<SavedFrame> saved, format::Ticks now) {
  save(count, saved);
  for (; count > 0; drop_top(now)) {
    Frame& frame = *tls.top;
    make_slow(frame);
    const bool whole_is_known = frame.has(kResumedFrame) || !frame.has(kInheritedFrame | kPendingFrame | kIgnoredFrame);
    if (--count >= saved.size() || !whole_is_known || frame.has(kFlatFrame)) continue;
    saved[count].earlier = time_so_far(frame, now);
    frame.flags |= kPausedFrame;
  }
}

void CallStack::charge_pause(format::Ticks since) {
  const format::Ticks now = g_clock.now();
  const format::Overhead pause = (std::max(now, since) - since) * format::kOverheadPerTick;
  tls.top->overhead += pause;
  tls.top->node->paused += pause;
  if (g_settings.cpu_time && now > since + g_clock.ticks_in_microseconds(kShortestWaitMicroseconds)) [[unlikely]] {
    if (!empty() && meter_.may_have_waited(now)) add_waiting(meter_.take_waiting(), now - since);
  }
}

void CallStack::add_waiting(format::Ticks waited, format::Ticks in_pause) {
  make_slow(*tls.top);
  tls.top->waited += waited;
  if (format::NodeExtra* extra = tree_.extra_of(*tls.top->node)) {
    extra->waiting += waited;
    extra->waiting_in_pauses += std::min(waited, in_pause);
  }
}

void CallStack::charge_counts() {
  uint64_t growth[format::kMaxCounters];
  meter_.take_counts(growth);
  format::NodeExtra* extra = empty() ? nullptr : tree_.extra_of(*tls.top->node);
  for (size_t index = 0; extra != nullptr && index < g_settings.counter_count; ++index) {
    extra->counters[index] += growth[index];
    counts_[size()].values[index] += growth[index];
  }
}

bool CallStack::charge_waiting(format::Ticks now) {
  if (!meter_.may_have_waited(now)) return false;
  const format::Ticks waited = meter_.take_waiting();
  if (empty()) return true;
  const format::Ticks pause = std::max(g_clock.now(), now) - now;
  add_waiting(waited, pause > g_clock.ticks_in_microseconds(kShortestWaitMicroseconds) ? pause : 0);
  charge_pause(now);
  return true;
}

}  // namespace hperf
