#include "shim/cxx_runtime.h"

#include <link.h>
#include <sys/mman.h>

#include <cerrno>
#include <cstring>
#include <iterator>

#include "agent/base/loaded_module.h"
#include "agent/base/memory.h"
#include "agent/base/next.h"
#include "agent/calls/hook_state.h"
#include "shim/allocator_functions.h"

namespace hperf::agent {
namespace {

// In the order of Cxx.
constexpr const char* kNames[] = {
    "_Znwm",
    "_Znam",
    "_ZnwmRKSt9nothrow_t",
    "_ZnamRKSt9nothrow_t",
    "_ZnwmSt11align_val_t",
    "_ZnamSt11align_val_t",
    "_ZnwmSt11align_val_tRKSt9nothrow_t",
    "_ZnamSt11align_val_tRKSt9nothrow_t",
    "_ZdlPv",
    "_ZdaPv",
    "_ZdlPvm",
    "_ZdaPvm",
    "_ZdlPvRKSt9nothrow_t",
    "_ZdaPvRKSt9nothrow_t",
    "_ZdlPvSt11align_val_t",
    "_ZdaPvSt11align_val_t",
    "_ZdlPvmSt11align_val_t",
    "_ZdaPvmSt11align_val_t",
    "_ZdlPvSt11align_val_tRKSt9nothrow_t",
    "_ZdaPvSt11align_val_tRKSt9nothrow_t",
    "__cxa_begin_catch",
    "jump_fcontext",
    "ontop_fcontext",
};
static_assert(std::size(kNames) == static_cast<size_t>(Cxx::kCount));

const link_map* module_of(void* address) {
  dl_find_object object;
  return _dl_find_object(address, &object) == 0 ? object.dlfo_link_map : nullptr;
}

// The loader passes over a symbol whose value is 0. The link options keep the table off the pages of code.
void withdraw_unmatched_symbols() {
  const link_map* self = module_of(reinterpret_cast<void*>(&withdraw_unmatched_symbols));
  auto* symbols = reinterpret_cast<ElfW(Sym)*>(dynamic_entry(*self, DT_SYMTAB));
  const auto* names = reinterpret_cast<const char*>(dynamic_entry(*self, DT_STRTAB));
  const size_t count = reinterpret_cast<const Elf32_Word*>(dynamic_entry(*self, DT_HASH))[1];
  const uintptr_t start = reinterpret_cast<uintptr_t>(symbols) / page_size() * page_size();
  const size_t size = reinterpret_cast<uintptr_t>(symbols + count) - start;
  if (sys(SYS_mprotect, start, size, PROT_READ | PROT_WRITE) != 0) return;
  for (size_t index = 0; index < std::size(kNames); ++index) {
    for (ElfW(Sym)* symbol = symbols; g_cxx_symbols[index].next == nullptr && symbol < symbols + count; ++symbol) {
      if (std::strcmp(names + symbol->st_name, kNames[index]) == 0) symbol->st_value = 0;
    }
  }
  sys(SYS_mprotect, start, size, PROT_READ);
}

}  // namespace

void find_cxx_runtime() {
  static bool found;
  if (load_acquire(found)) return;
  const InsideAgent inside;  // a failed look-up allocates
  const int saved_errno = errno;
  const link_map* allocator = module_of(reinterpret_cast<void*>(next().malloc));
  bool all_matched = true;
  for (size_t index = 0; index < std::size(kNames); ++index) {
    void* definition = dlsym(RTLD_NEXT, kNames[index]);
    g_cxx_symbols[index].is_allocators_own = definition != nullptr && module_of(definition) == allocator;
    store_release(g_cxx_symbols[index].next, definition);
    all_matched &= definition != nullptr;
  }
  wrap_allocators_own_functions();
  if (!all_matched) {
    // A look-up that succeeds clears the error. dlerror would call an allocator that may not be ready.
    [[maybe_unused]] const void* const any = dlsym(RTLD_NEXT, "free");
    withdraw_unmatched_symbols();
  }
  store_release(found, true);
  errno = saved_errno;
}

}  // namespace hperf::agent
