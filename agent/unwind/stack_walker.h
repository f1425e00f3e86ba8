// Steps through the calling thread's machine frames. It never reads a page that it has not found readable, because the
// outermost frame of a fiber may have no rule that says so.
#pragma once

#include "agent/base/address_range.h"
#include "agent/platform/cpu.h"
#include "agent/unwind/rule_cache.h"

namespace hperf::agent {

class StackWalker {
 public:
  // Call before the steps of each walk.
  [[gnu::always_inline]] void begin(uintptr_t sp) {
    if (sp - readable_start_ >= readable_end_ - readable_start_) [[unlikely]]
      move_to(sp);
  }

  // The same, where a signal has interrupted any instruction.
  void begin_interrupted(const ucontext_t& context);
  // All of it above the stack pointer can be read without asking.
  void set_own_stack(AddressRange stack) { own_stack_ = stack; }

  // While this lives the walker runs in the signal handler for samples. It waits for no lock, and trusts no earlier
  // finding, since a fiber's stack may have been unmapped since.
  class InHandler {
   public:
    InHandler(StackWalker& walker, const ucontext_t& interrupted);
    InHandler(const InHandler&) = delete;
    InHandler& operator=(const InHandler&) = delete;
    ~InHandler();

   private:
    StackWalker& walker_;
  };
  Patience patience() const { return patience_; }

  // For a frame that could not be stepped from.
  bool is_outermost(const Registers& frame, const FrameRule& rule) const;

  // Makes `frame` its caller, whose `sp` is the base of the frame just left. False at the end of the stack.
  [[gnu::always_inline]] bool step(Registers& frame, const FrameRule& rule) {
    uintptr_t base = 0;
    switch (rule.base) {
      case FrameRule::Base::kFromStackPointer: base = frame.sp + rule.base_offset; break;
      case FrameRule::Base::kFromFramePointer: base = frame.fp + rule.base_offset; break;
      case FrameRule::Base::kSavedAtFramePointer:
        if (!read(frame.fp + rule.base_offset, base)) return false;
        break;
      case FrameRule::Base::kSignalFrame: return step_over_signal(frame);
      case FrameRule::Base::kOutermost:
      case FrameRule::Base::kUnknown: return false;
    }
    if (kLinkRegister >= 0 && rule.returns_by_register) {
      frame.ip = link_register_;
    } else if (base <= frame.sp || !read(base + rule.return_offset, frame.ip)) {
      return false;
    }
    if (kLinkRegister >= 0) link_register_ = 0;
    if (rule.frame_pointer != FrameRule::FramePointer::kUnchanged) {
      const uintptr_t origin = rule.frame_pointer == FrameRule::FramePointer::kSavedAtBase ? base : frame.fp;
      if (!read(origin + rule.frame_pointer_offset, frame.fp)) return false;
    }
    frame.ip = strip_code_pointer(frame.ip);
    frame.sp = base;
    return frame.ip != 0;
  }

  // The base of the frame that called a hook, at `site` and with stack pointer `sp`; 0 if it cannot be known.
  uintptr_t base_of_caller(uintptr_t site, uintptr_t sp, const FrameRule& rule);

 private:
  [[gnu::always_inline]] bool read(uintptr_t address, uintptr_t& value) {
    const bool known = address >= readable_start_ && address <= readable_end_ - sizeof value;
    if (!known && !can_read(address)) [[unlikely]]
      return false;
    value = *reinterpret_cast<const uintptr_t*>(address);
    return true;
  }

  void move_to(uintptr_t sp);
  bool can_read(uintptr_t address);
  bool step_over_signal(Registers& frame);

  AddressRange own_stack_;
  Patience patience_ = Patience::kSeconds;
  uintptr_t link_register_ = 0;  // known only in a frame that a signal has interrupted
  uintptr_t readable_start_ = 0;
  uintptr_t readable_end_ = 0;
};

}  // namespace hperf::agent
