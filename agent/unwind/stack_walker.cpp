#include "agent/unwind/stack_walker.h"

#include "agent/base/readable.h"

namespace hperf::agent {
namespace {

// Gaps up to this size are checked page by page, so that the known range can grow over them.
constexpr uintptr_t kLargestGap = 256 << 10;

bool pages_are_readable(uintptr_t start, uintptr_t end) { return start >= end || is_readable({start, end - start}); }

}  // namespace

void StackWalker::move_to(uintptr_t sp) {
  const uintptr_t page = page_of(sp);
  const bool stack_grew =
      readable_start_ - page <= kLargestGap && pages_are_readable(page + page_size(), readable_start_);
  if (!stack_grew) readable_end_ = page + page_size();
  readable_start_ = page;
}

bool StackWalker::can_read(uintptr_t address) {
  if (address % sizeof address != 0 || address < readable_start_) return false;
  const uintptr_t end = page_of(address) + page_size();
  if (end - readable_end_ > kLargestGap) return end != 0 && pages_are_readable(end - page_size(), end);
  if (!pages_are_readable(readable_end_, end)) return false;
  readable_end_ = end;
  return true;
}

bool StackWalker::step_over_signal(Registers& frame) {
  frame = registers_of(*reinterpret_cast<const ucontext_t*>(frame.sp + kSignalContextOffset));
  ++frame.ip;  // as if it were a return address, which is looked up one byte back
  // After a stack overflow the interrupted stack pointer is itself unreadable.
  if (!pages_are_readable(page_of(frame.sp), page_of(frame.sp) + 1)) return false;
  begin(frame.sp);
  return true;
}

uintptr_t StackWalker::base_of_caller(uintptr_t site, uintptr_t sp, const FrameRule& rule) {
  if (rule.base == FrameRule::Base::kFromStackPointer) return sp + rule.base_offset;
  if (rule.base == FrameRule::Base::kUnknown) return 0;
  // The rule needs the caller's frame pointer, which the hooks do not pay to pass on.
  Registers frame = current_registers();
  begin(frame.sp);
  while (frame.sp < sp) {
    if (!step(frame, g_rules.rule_at(frame.ip))) return 0;
  }
  return frame.ip == site && step(frame, rule) ? frame.sp : 0;
}

}  // namespace hperf::agent
