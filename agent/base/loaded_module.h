// The ELF structures of a program or library, as the loader has mapped them.
#pragma once

#include <dlfcn.h>
#include <link.h>

#include <span>

#include "agent/base/address_range.h"

namespace hperf::agent {

// Empty if no module holds the address.
AddressRange range_of_module(const void* address_within);
AddressRange libc_range();
std::span<const ElfW(Phdr)> segments_of(const dl_find_object& module);

// The value of an entry of the dynamic section, or 0. The loader has relocated those that are addresses.
uintptr_t dynamic_entry(const link_map& module, ElfW(Sxword) tag);

struct Rebinding {
  const char* name;
  const void* bound_to;
  const void* replacement;
};

// What to do with a reference that the loader will bind at its first use.
enum class Unbound { kRebind, kLeave };

// Makes the module's references to those functions lead to their replacements. Returns whether it had any to the first.
bool rebind(const dl_find_object& module, std::span<const Rebinding> functions, Unbound unbound = Unbound::kRebind);

// The module's own definition of a function, or null.
const void* definition_in(const dl_find_object& module, const char* name);
// Makes the loader give the replacements, from now on, to whoever finds those definitions in the module.
void redirect_definitions(const dl_find_object& module, std::span<const Rebinding> functions);

}  // namespace hperf::agent
