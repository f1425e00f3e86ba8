#pragma once

#include <cpuid.h>
#include <setjmp.h>
#include <ucontext.h>

#include <bit>
#include <cstdint>
#include <utility>

#include "agent/format/recording.h"
#include "agent/platform/registers.h"

namespace hperf {

inline constexpr format::Clock kCycleClock = format::Clock::kTsc;

[[gnu::always_inline]] inline uint64_t read_ticks() { return __builtin_ia32_rdtsc(); }

// The processor may read the clock while earlier instructions are still under way.
[[gnu::always_inline]] inline void finish_earlier_work() { __builtin_ia32_lfence(); }

// The kernel's name for the cycle counter as a clock source.
inline constexpr char kCycleClockSource[] = "tsc";

// Whether the processor promises one rate in every power state.
inline bool has_invariant_ticks() {
  unsigned a = 0, b = 0, c = 0, d = 0;
  return __get_cpuid(0x80000007, &a, &b, &c, &d) != 0 && (d & (1U << 8)) != 0;
}

inline constexpr size_t kLargestPageBytes = 4 << 10;

inline void relax_cpu() { __builtin_ia32_pause(); }

[[gnu::always_inline]] inline long raw_syscall(long number, long a, long b, long c, long d, long e, long f) {
  register long r10 asm("r10") = d;
  register long r8 asm("r8") = e;
  register long r9 asm("r9") = f;
  asm volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9) : "rcx", "r11", "memory");
  return number;
}

[[gnu::always_inline]] inline Registers current_registers() {
  Registers now;
  asm volatile("mov %%rbp, %2; mov %%rsp, %1; lea 0(%%rip), %0" : "=a"(now.ip), "=c"(now.sp), "=d"(now.fp));
  return now;
}

// Those that a callee must preserve. Any that the calling function has changed already, it has saved in its frame.
struct SavedRegisters {
  uintptr_t words[6];
};

[[gnu::always_inline]] inline SavedRegisters save_registers() {
  SavedRegisters saved;
  asm volatile(
      "mov %%rbx, (%1); mov %%rbp, 8(%1); mov %%r12, 16(%1); mov %%r13, 24(%1); mov %%r14, 32(%1); mov %%r15, 40(%1)"
      : "=m"(saved)
      : "a"(&saved));
  return saved;
}

inline uintptr_t third_argument_of(const ucontext_t& context) { return context.uc_mcontext.gregs[REG_RDX]; }

inline Registers registers_of(const ucontext_t& context) {
  const greg_t* saved = context.uc_mcontext.gregs;
  return {uintptr_t(saved[REG_RIP]), uintptr_t(saved[REG_RSP]), uintptr_t(saved[REG_RBP])};
}

// glibc scrambles the pointers in a jmp_buf with the process's `guard`.
inline Registers registers_of(const __jmp_buf_tag& target, uintptr_t guard) {
  const auto saved = [&](int index) { return std::rotr(uintptr_t(target.__jmpbuf[index]), 17) ^ guard; };
  return {saved(7), saved(6), saved(1)};
}

// DWARF's numbers, which libunwind uses too.
inline constexpr int kFramePointerRegister = 6;
inline constexpr int kStackPointerRegister = 7;
inline constexpr int kInstructionRegister = 16;
inline constexpr int kLinkRegister = -1;  // there is none
inline uintptr_t link_register_of(const ucontext_t&) { return 0; }
inline constexpr char kUnwindLibrary[] = "libunwind-x86_64.so.8";

// See samples/sample_timer.h.
inline constexpr std::pair kFirstKernelWithHarmlessTimers{5, 10};

inline constexpr bool kMaySignReturnAddresses = false;
inline uintptr_t strip_code_pointer(uintptr_t pointer) { return pointer; }

// Whether this is the code that returns from a signal handler, and where the context that it restores then lies.
inline constexpr size_t kSignalContextOffset = 0;
inline constexpr size_t kSignalReturnBytes = 9;
inline bool is_signal_return(uintptr_t ip) {
  constexpr unsigned char kSigreturn[] = {0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05};  // mov $15, %rax; syscall
  return __builtin_memcmp(reinterpret_cast<const void*>(ip), kSigreturn, sizeof kSigreturn) == 0;
}

// Calls `function(argument)` with the stack pointer at `top`.
inline void call_on_stack(void (*function)(void*), void* argument, void* top) {
  asm volatile("mov %%rsp, %%rbx; mov %2, %%rsp; call *%0; mov %%rbx, %%rsp"
               : "+a"(function), "+D"(argument), "+S"(top)
               :
               : "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6",
                 "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "cc", "memory");
}

}  // namespace hperf
