// The frame that the kernel builds on the stack for a signal handler.
#pragma once

#include <ucontext.h>

#include <csignal>
#include <cstdint>
#include <cstring>

#include "agent/platform/cpu.h"

namespace hperf {

using SignalHandler = void (*)(int, siginfo_t*, void*);

inline constexpr uintptr_t kSignalFrameAlignment = 64;

#if defined(__x86_64__)

// Below the stack pointer, which a function may use without moving that.
inline constexpr uintptr_t kRedZoneBytes = 128;

// What a handler returns to. Here the kernel has no code of its own for that.
inline constexpr bool kNeedsRestorer = true;
[[gnu::naked]] inline void return_from_signal() { asm("mov $15, %rax; syscall"); }

inline uintptr_t signal_frame_start(const ucontext_t& context) {
  return reinterpret_cast<uintptr_t>(&context) - sizeof(void*);  // the handler's return address
}

inline void adjust_moved_frame(ucontext_t& context, uintptr_t distance) {
  auto& saved = context.uc_mcontext.fpregs;
  if (saved != nullptr) saved = reinterpret_cast<fpregset_t>(reinterpret_cast<uintptr_t>(saved) + distance);
}

[[noreturn]] inline void enter_handler(SignalHandler handler, siginfo_t* info, ucontext_t* context, uintptr_t) {
  asm volatile("mov %0, %%rsp; jmp *%1"
               :
               : "c"(signal_frame_start(*context)), "a"(handler), "D"(info->si_signo), "S"(info), "d"(context)
               : "memory");
  __builtin_unreachable();
}

#else

inline constexpr uintptr_t kRedZoneBytes = 0;

inline constexpr bool kNeedsRestorer = false;
void return_from_signal();

inline uintptr_t signal_frame_start(const ucontext_t& context) {
  return reinterpret_cast<uintptr_t>(&context) - kSignalContextOffset;
}

// Large vector registers lie in a second area, to which one of the context's records points.
inline void adjust_moved_frame(ucontext_t& context, uintptr_t distance) {
  for (unsigned char* next = context.uc_mcontext.__reserved;;) {
    auto* record = reinterpret_cast<_aarch64_ctx*>(next);
    if (record->magic == EXTRA_MAGIC) reinterpret_cast<extra_context*>(record)->datap += distance;
    if (record->magic == EXTRA_MAGIC || record->size == 0) return;
    next += record->size;
  }
}

[[noreturn]] inline void enter_handler(SignalHandler handler, siginfo_t* info, ucontext_t* context,
                                       uintptr_t return_address) {
  const uintptr_t start = signal_frame_start(*context), frame_pointer = registers_of(*context).fp;
  register long x0 asm("x0") = info->si_signo;
  register siginfo_t* x1 asm("x1") = info;
  register ucontext_t* x2 asm("x2") = context;
  register uintptr_t x3 asm("x3") = start;
  register uintptr_t x4 asm("x4") = frame_pointer;
  register uintptr_t x5 asm("x5") = return_address;
  register SignalHandler x16 asm("x16") = handler;
  asm volatile("mov sp, x3; mov x29, x4; mov x30, x5; br x16"
               :
               : "r"(x0), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x16)
               : "memory");
  __builtin_unreachable();
}

#endif

// Copies the frame, which ends at `frame_end`, to just below `top`, and runs `handler` as if the kernel had put it
// there. `return_address` is the one that the kernel gave.
[[noreturn]] inline void deliver_on_stack(SignalHandler handler, siginfo_t* info, ucontext_t* context,
                                          uintptr_t return_address, uintptr_t frame_end, uintptr_t top) {
  const uintptr_t distance = (top - frame_end) & ~(kSignalFrameAlignment - 1);
  const auto moved = [distance]<class T>(T* part) {
    return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(part) + distance);
  };
  auto* start = reinterpret_cast<char*>(signal_frame_start(*context));
  std::memcpy(moved(start), start, frame_end - reinterpret_cast<uintptr_t>(start));
  adjust_moved_frame(*moved(context), distance);
  enter_handler(handler, moved(info), moved(context), return_address);
}

}  // namespace hperf
