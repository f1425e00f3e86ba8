// Jumps, catches, fibers and unloading.
#include "agent/hooks/control_flow.h"

#include "agent/base/next.h"
#include "agent/hooks/fibers.h"
#include "agent/signals/fault_mask.h"
#include "shim/cxx_runtime.h"
#include "shim/export.h"

using hperf::agent::next;

namespace {

[[noreturn]] void jump(void (*next_jump)(jmp_buf, int), jmp_buf target, int value) {
  hperf::agent::note_longjmp(*target);
  if (target->__mask_was_saved != 0) hperf::agent::restore_fault_mask(target->__saved_mask);
  next_jump(target, value);
  __builtin_unreachable();
}

}  // namespace

// These and swapcontext call on with a jump, so that what they save holds no frame of ours.
HPERF_EXPORT int wrap_setjmp(jmp_buf place) asm("setjmp");
HPERF_EXPORT int wrap_plain_setjmp(jmp_buf place) asm("_setjmp");
HPERF_EXPORT int wrap_sigsetjmp(jmp_buf place, int save_mask) asm("__sigsetjmp");

int wrap_setjmp(jmp_buf place) {
  hperf::agent::note_setjmp();
  hperf::agent::save_fault_mask(place->__saved_mask);
  return (next().setjmp)(place);
}

int wrap_plain_setjmp(jmp_buf place) {
  hperf::agent::note_setjmp();
  return next()._setjmp(place);
}

int wrap_sigsetjmp(jmp_buf place, int save_mask) {
  hperf::agent::note_setjmp();
  if (save_mask != 0) hperf::agent::save_fault_mask(place->__saved_mask);
  return next().__sigsetjmp(place, save_mask);
}

extern "C" {

HPERF_EXPORT void longjmp(jmp_buf target, int value) noexcept { jump(next().longjmp, target, value); }
HPERF_EXPORT void _longjmp(jmp_buf target, int value) noexcept { jump(next()._longjmp, target, value); }
HPERF_EXPORT void siglongjmp(sigjmp_buf target, int value) noexcept { jump(next().siglongjmp, target, value); }
HPERF_EXPORT void __longjmp_chk(jmp_buf target, int value) noexcept { jump(next().__longjmp_chk, target, value); }

HPERF_EXPORT void* __cxa_begin_catch(void* exception) noexcept {
  hperf::agent::note_catch(exception, hperf::caller_registers());
  return reinterpret_cast<void* (*)(void*)>(hperf::agent::cxx_symbol(hperf::agent::Cxx::kBeginCatch).next)(exception);
}

HPERF_EXPORT int swapcontext(ucontext_t* from, const ucontext_t* to) noexcept {
  hperf::agent::note_context_switch(from, reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa()), *to);
  hperf::agent::save_fault_mask(from->uc_sigmask);
  hperf::agent::restore_fault_mask(to->uc_sigmask);
  return next().swapcontext(from, to);
}

HPERF_EXPORT int setcontext(const ucontext_t* to) noexcept {
  hperf::agent::note_context_switch(nullptr, reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa()), *to);
  hperf::agent::restore_fault_mask(to->uc_sigmask);
  return next().setcontext(to);
}

// These call on with a jump too.
struct Transfer {
  void* context;
  void* data;
};

HPERF_EXPORT Transfer jump_fcontext(void* to, void* data) {
  hperf::agent::note_stack_switch(hperf::caller_registers());
  return reinterpret_cast<decltype(&jump_fcontext)>(hperf::agent::cxx_symbol(hperf::agent::Cxx::kJumpContext).next)(
      to, data);
}

HPERF_EXPORT Transfer ontop_fcontext(void* to, void* data, Transfer (*function)(Transfer)) {
  hperf::agent::note_stack_switch(hperf::caller_registers());
  return reinterpret_cast<decltype(&ontop_fcontext)>(
      hperf::agent::cxx_symbol(hperf::agent::Cxx::kJumpOnTopOfContext).next)(to, data, function);
}

HPERF_EXPORT int dlclose(void* library) noexcept {
  const hperf::agent::Unloading unloading;
  return next().dlclose(library);
}
}
