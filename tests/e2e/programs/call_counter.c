// Preloaded in place of the agent: writes "CALLS ADDRESS MODULE" for each function to stderr as the process exits.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>

enum { kSlots = 1 << 18 };
static struct {
  void* _Atomic function;
  atomic_long calls;
} slots[kSlots];

void __cyg_profile_func_enter(void* function, void* site) {
  (void)site;
  for (uintptr_t slot = (uintptr_t)function % kSlots;; slot = (slot + 1) % kSlots) {
    void* holder = slots[slot].function;
    if (holder == NULL && atomic_compare_exchange_strong(&slots[slot].function, &holder, function)) holder = function;
    if (holder != function) continue;
    ++slots[slot].calls;
    return;
  }
}

__attribute__((destructor)) static void print_counts(void) {
  for (int slot = 0; slot < kSlots; ++slot) {
    struct dl_find_object module;
    if (_dl_find_object(slots[slot].function, &module) != 0) continue;
    fprintf(stderr, "%ld %lu %s\n", (long)slots[slot].calls,
            (uintptr_t)slots[slot].function - module.dlfo_link_map->l_addr, module.dlfo_link_map->l_name);
  }
}
