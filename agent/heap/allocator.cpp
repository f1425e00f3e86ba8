#include "agent/heap/allocator.h"

#include "agent/base/loaded_module.h"
#include "agent/base/next.h"

namespace hperf::agent {

AddressRange replacement_allocator() {
  static AddressRange module;
  static bool is_known;
  if (!load_acquire(is_known)) {
    const auto* entry = reinterpret_cast<const void*>(next().malloc);
    if (!libc_range().contains(reinterpret_cast<uintptr_t>(entry))) module = range_of_module(entry);
    store_release(is_known, true);
  }
  return module;
}

}  // namespace hperf::agent
