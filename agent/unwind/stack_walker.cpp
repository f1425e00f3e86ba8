#include "agent/unwind/stack_walker.h"

#include "agent/base/readable.h"
#include "agent/platform/signal_frame.h"
#include "agent/unwind/libunwind_rules.h"

extern "C" void* __libc_stack_end;

namespace hperf::agent {
namespace {

// The general registers lie within this much of a signal's context.
constexpr uintptr_t kRegistersBytes = 280;

// Gaps up to this size are checked page by page, so that the known range can grow over them.
constexpr uintptr_t kLargestGap = 256 << 10;

bool pages_are_readable(uintptr_t start, uintptr_t end) { return start >= end || is_readable({start, end - start}); }

}  // namespace

void StackWalker::move_to(uintptr_t sp) {
  const uintptr_t page = page_of(sp);
  if (own_stack_.contains(sp)) {
    readable_start_ = page;
    readable_end_ = own_stack_.end();
    return;
  }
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

// An epilogue's rules name slots that have been popped, and are still there in the red zone.
void StackWalker::begin_interrupted(const ucontext_t& context) {
  const uintptr_t sp = registers_of(context).sp;
  link_register_ = link_register_of(context);
  // After a stack overflow the stack pointer is itself unreadable.
  const bool is_known = sp - kRedZoneBytes >= readable_start_ && sp < readable_end_;
  if (!is_known && !is_readable({sp, 1})) {
    readable_start_ = readable_end_ = UINTPTR_MAX;
    return;
  }
  begin(sp);
  if (sp - kRedZoneBytes < readable_start_ && is_readable({sp - kRedZoneBytes, 1})) readable_start_ -= page_size();
}

bool StackWalker::step_over_signal(Registers& frame) {
  const auto& context = *reinterpret_cast<const ucontext_t*>(frame.sp + kSignalContextOffset);
  uintptr_t unused = 0;
  if (!read(frame.sp, unused) || !read(reinterpret_cast<uintptr_t>(&context.uc_mcontext) + kRegistersBytes, unused))
    return false;
  frame = registers_of(context);
  ++frame.ip;  // as if it were a return address, which is looked up one byte back
  begin_interrupted(context);
  return true;
}

StackWalker::InHandler::InHandler(StackWalker& walker, const ucontext_t& interrupted) : walker_(walker) {
  walker.patience_ = Patience::kMicroseconds;
  if (!walker.own_stack_.contains(walker.readable_start_)) walker.readable_start_ = walker.readable_end_ = 0;
  note_interrupted_mask(bits_of(interrupted.uc_sigmask));
}

StackWalker::InHandler::~InHandler() {
  walker_.patience_ = Patience::kSeconds;
  walker_.link_register_ = 0;
}

// The loader's entry point has no unwind table.
bool StackWalker::is_outermost(const Registers& frame, const FrameRule& rule) const {
  constexpr uintptr_t kEntryFrameBytes = 64;
  return rule.base == FrameRule::Base::kOutermost ||
         reinterpret_cast<uintptr_t>(__libc_stack_end) - frame.sp + kEntryFrameBytes < 2 * kEntryFrameBytes;
}

uintptr_t StackWalker::base_of_caller(uintptr_t site, uintptr_t sp, const FrameRule& rule) {
  if (rule.base == FrameRule::Base::kFromStackPointer) return sp + rule.base_offset;
  if (!rule.can_step()) return 0;
  // The rule needs the caller's frame pointer, which the hooks do not pay to pass on.
  Registers frame = current_registers();
  begin(frame.sp);
  while (frame.sp < sp) {
    if (!step(frame, g_rules.rule_at(frame.ip))) return 0;
  }
  return frame.ip == site && step(frame, rule) ? frame.sp : 0;
}

}  // namespace hperf::agent
