#pragma once

#include <setjmp.h>
#include <signal.h>
#include <ucontext.h>

#include <cstdint>
#include <utility>

#include "agent/format/recording.h"
#include "agent/platform/registers.h"

namespace hperf {

inline constexpr format::Clock kCycleClock = format::Clock::kCntvct;

[[gnu::always_inline]] inline uint64_t read_ticks() {
  uint64_t ticks;
  asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
}

[[gnu::always_inline]] inline void finish_earlier_work() { asm volatile("isb"); }

inline constexpr char kCycleClockSource[] = "arch_sys_counter";

inline bool has_invariant_ticks() { return true; }

inline constexpr size_t kLargestPageBytes = 64 << 10;

inline void relax_cpu() { asm volatile("yield"); }

[[gnu::always_inline]] inline long raw_syscall(long number, long a, long b, long c, long d, long e, long f) {
  register long x8 asm("x8") = number;
  register long x0 asm("x0") = a;
  register long x1 asm("x1") = b;
  register long x2 asm("x2") = c;
  register long x3 asm("x3") = d;
  register long x4 asm("x4") = e;
  register long x5 asm("x5") = f;
  asm volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
  return x0;
}

[[gnu::always_inline]] inline Registers current_registers() {
  Registers now;
  asm volatile("mov %2, x29; mov %1, sp; adr %0, ." : "=&r"(now.ip), "=&r"(now.sp), "=&r"(now.fp));
  return now;
}

struct SavedRegisters {
  uintptr_t words[20];
};

[[gnu::always_inline]] inline SavedRegisters save_registers() {
  SavedRegisters saved;
  register SavedRegisters* x9 asm("x9") = &saved;
  asm volatile(
      "stp x19, x20, [x9]; stp x21, x22, [x9, 16]; stp x23, x24, [x9, 32]; stp x25, x26, [x9, 48];"
      "stp x27, x28, [x9, 64]; stp x29, x30, [x9, 80]; stp d8, d9, [x9, 96]; stp d10, d11, [x9, 112];"
      "stp d12, d13, [x9, 128]; stp d14, d15, [x9, 144]"
      : "=m"(saved)
      : "r"(x9));
  return saved;
}

inline uintptr_t third_argument_of(const ucontext_t& context) { return context.uc_mcontext.regs[2]; }

inline Registers registers_of(const ucontext_t& context) {
  return {context.uc_mcontext.pc, context.uc_mcontext.sp, context.uc_mcontext.regs[29]};
}

inline Registers registers_of(const __jmp_buf_tag& target, uintptr_t guard) {
  return {format::address_of(target.__jmpbuf[11] ^ guard), target.__jmpbuf[13] ^ guard, target.__jmpbuf[10]};
}

inline constexpr int kFramePointerRegister = 29;
inline constexpr int kStackPointerRegister = 31;
inline constexpr int kInstructionRegister = 32;
inline constexpr int kLinkRegister = 30;
inline uintptr_t link_register_of(const ucontext_t& context) { return context.uc_mcontext.regs[kLinkRegister]; }
inline constexpr char kUnwindLibrary[] = "libunwind-aarch64.so.8";

inline constexpr std::pair kFirstKernelWithHarmlessTimers{5, 16};

// Pointer authentication signs saved return addresses in their top bits.
inline constexpr bool kMaySignReturnAddresses = true;
inline uintptr_t strip_code_pointer(uintptr_t pointer) { return format::address_of(pointer); }

inline constexpr size_t kSignalContextOffset = sizeof(siginfo_t);
inline constexpr size_t kSignalReturnBytes = 8;
inline bool is_signal_return(uintptr_t ip) {
  const auto* code = reinterpret_cast<const uint32_t*>(ip);
  return code[0] == 0xd2801168 && code[1] == 0xd4000001;  // mov x8, #139; svc #0
}

inline void call_on_stack(void (*function)(void*), void* argument, void* top) {
  register void* x0 asm("x0") = argument;
  register void (*x1)(void*) asm("x1") = function;
  register void* x2 asm("x2") = top;
  asm volatile("mov x19, sp; mov sp, x2; blr x1; mov sp, x19"
               : "+r"(x0), "+r"(x1), "+r"(x2)
               :
               : "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15", "x16", "x17",
                 "x18", "x19", "x30", "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v16", "v17", "v18", "v19", "v20",
                 "v21", "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29", "v30", "v31", "cc", "memory");
}

}  // namespace hperf
