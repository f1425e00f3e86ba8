#include "agent/hooks/fibers.h"

#include <algorithm>
#include <bit>

#include "agent/calls/saved_calls.h"
#include "agent/hooks/control_flow.h"
#include "agent/hooks/slow_path.h"

namespace hperf::agent {
namespace {

constexpr size_t kMaxFiberFrames = 1024;
constexpr size_t kMaxPauseBytes = size_t{256} << 20;
constexpr size_t kChunkBytes = size_t{1} << 20;

// `capacity` SavedFrames follow.
struct FiberPause {
  size_t capacity;
  uintptr_t sp;
  AddressRange stack;
  size_t frame_count;

  SavedFrame* frames() { return reinterpret_cast<SavedFrame*>(this + 1); }
};

// By the address of the context, which a fiber uses again and again. They are not on the fiber's stack, since a program
// may resume one context twice, and would then return through frames of ours that are gone.
class Pauses {
 public:
  // Scopes' names lie in the recording, so a forked child starts afresh.
  void notice_fork() {
    const uint32_t pid = load_acquire(pid_);
    if (pid == header().pid || !atomic_replace(pid_, pid, header().pid) || pid == 0) return;
    lock = {};
    by_context_ = {};
  }
  FiberPause* find(const ucontext_t* context) const { return by_context_.find(id_of(context)); }
  FiberPause* with_room(const ucontext_t* context, size_t frames) {
    FiberPause* pause = find(context);
    if (pause != nullptr && pause->capacity >= frames) return pause;
    const size_t capacity = std::bit_ceil(std::max<size_t>(frames, 4));
    const size_t size = sizeof(FiberPause) + capacity * sizeof(SavedFrame);
    if (room_.size() < size && taken_ < kMaxPauseBytes) {
      if (char* chunk = allocate_array<char>(kChunkBytes)) room_ = {chunk, kChunkBytes};
      taken_ += kChunkBytes;
    }
    if (room_.size() < size) return pause;
    pause = reinterpret_cast<FiberPause*>(room_.data());
    room_ = room_.subspan(size);
    pause->capacity = capacity;
    return by_context_.put(id_of(context), pause) ? pause : nullptr;
  }

  BriefLock lock;

 private:
  static uint64_t id_of(const ucontext_t* context) { return mix(0, reinterpret_cast<uintptr_t>(context)); }

  uint32_t pid_ = 0;
  IdMap<FiberPause*> by_context_;
  std::span<char> room_;
  size_t taken_ = 0;
};

constinit Pauses pauses;

// Only makecontext sets a context's stack; in any other it is whatever the memory held. On AArch64 a new fiber's
// stack pointer is its stack's very end.
AddressRange stack_of(const ucontext_t& context) {
  constexpr size_t kLargestFiberStack = size_t{1} << 30;
  const AddressRange stack{reinterpret_cast<uintptr_t>(context.uc_stack.ss_sp), context.uc_stack.ss_size};
  return stack.size <= kLargestFiberStack && stack.contains(registers_of(context).sp - 1) ? stack : AddressRange{};
}

}  // namespace

void note_context_switch(const ucontext_t* from, uintptr_t sp, const ucontext_t& to) {
  if (!try_enter_agent()) return;
  const SlowHook thread;
  if (!thread) return;
  ThreadCalls& calls = thread->calls;
  const format::Ticks now = g_clock.now();
  const uintptr_t target_sp = registers_of(to).sp;
  const AddressRange own_stack = calls.machine.side_stack().contains(sp) ? calls.machine.side_stack() : AddressRange{};
  if (from != nullptr && calls.stack.top_is_inlined()) calls.stack.mark_jump_target();
  if (own_stack.contains(target_sp - 1)) return jump_to(*thread, registers_of(to));

  pauses.notice_fork();
  const Locked locked(pauses.lock);
  const size_t open = count_calls_within(calls, own_stack);
  FiberPause* pause = locked && from != nullptr && own_stack.size != 0
                          ? pauses.with_room(from, std::min(open, kMaxFiberFrames))
                          : nullptr;
  if (pause != nullptr) *pause = {pause->capacity, sp, own_stack, std::min(open, pause->capacity)};
  pause_calls(calls, open, pause != nullptr ? std::span(pause->frames(), pause->frame_count) : std::span<SavedFrame>(),
              now);

  FiberPause* resumed = locked ? pauses.find(&to) : nullptr;
  const bool was_paused = resumed != nullptr && resumed->sp == target_sp;
  calls.machine.set_side_stack(was_paused ? resumed->stack : stack_of(to));
  if (was_paused) {
    reopen_calls(calls, {resumed->frames(), resumed->frame_count});
  } else if (from == nullptr && calls.machine.side_stack().size == 0) {
    jump_to(*thread, registers_of(to));
  }
}

}  // namespace hperf::agent
