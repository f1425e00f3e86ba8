#include "agent/leaks/thread_roots.h"

#include <pthread.h>

#include "agent/base/brief_lock.h"
#include "agent/base/id_map.h"
#include "agent/heap/allocator.h"
#include "agent/platform/signal_frame.h"
#include "agent/signals/alternate_stack.h"

namespace hperf::agent {
namespace {

// Thread-local data lies at the top of the stack's mapping. libc clears it for the next thread, or unmaps it unseen. So
// a mark that is still there shows that the stack is still dead.
struct EndMark {
  uintptr_t seal;
  AddressRange stack;
};
thread_local constinit EndMark end_mark{};
thread_local constinit bool stack_is_libcs = false;

uintptr_t seal_for(uintptr_t mark) { return mix(mark, 1); }

BriefLock marks_lock;
IdMap<uintptr_t> marks;

// The lower end of a thread's stack is known only roughly, and the program's other memory may lie next to it.
AddressRange surely_own_stack() {
  const AddressRange stack = thread_stack();
  return range_between(stack.start + std::max(stack.size / 16, page_size()), stack.end());
}

}  // namespace

StopPoint stop_point_at(const ucontext_t& interrupted) {
  return {reinterpret_cast<uintptr_t>(&interrupted), registers_of(interrupted).sp - kRedZoneBytes};
}

ThreadRoots own_roots(StopPoint point, bool is_on_fiber) {
  end_mark = {};
  const AddressRange agents = agents_alternate_stack(), stack = surely_own_stack();
  const bool is_on_agents = agents.contains(point.registers);
  const uintptr_t sp = is_on_agents ? point.sp : point.registers;
  const bool is_on_own = stack.contains(sp) && !is_on_fiber && !is_on_alternate_stack(sp);
  return {.tid = sys(SYS_gettid),
          .pointers = {pthread_self(), point.registers},
          .signal_stack = is_on_agents ? range_between(point.registers, agents.end()) : AddressRange{},
          .dead_stack = is_on_own ? range_between(stack.start, sp) : AddressRange{},
          .is_reallocating = open_reallocations != 0};
}

void note_stack_is_libcs() { stack_is_libcs = true; }

void note_stack_is_dead() {
  if (!stack_is_libcs) return;
  const auto mark = reinterpret_cast<uintptr_t>(&end_mark);
  end_mark = {seal_for(mark), surely_own_stack()};
  if (const Locked locked(marks_lock); locked) marks.put(mix(0, mark), mark);
}

void list_ended_threads_stacks(WrittenMemory& memory, ScratchList<AddressRange>& dead) {
  if (marks_lock.is_held()) return;
  marks.for_each([&](uintptr_t mark) {
    const uintptr_t stack = mark + offsetof(EndMark, stack);
    if (memory.word_at(mark) == seal_for(mark))
      dead.add({memory.word_at(stack), memory.word_at(stack + offsetof(AddressRange, size))});
  });
}

void unlock_ended_threads_stacks() {
  if (!marks_lock.is_held()) return;
  marks = {};
  marks_lock = {};
}

}  // namespace hperf::agent
