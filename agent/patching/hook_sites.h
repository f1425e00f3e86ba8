// The process's format::HookSites, as far as they are known. Call all of it under the lock of unhooking.cpp.
#pragma once

#include <optional>
#include <span>

#include "agent/format/hook_sites.h"

namespace hperf::agent {

bool may_change_code(uintptr_t address);

// It grows whenever sites are added.
size_t known_chunks();
bool knows_sites_around(uintptr_t address);
// Runs the collector, which takes milliseconds. It alone needs no lock. Nothing if that fails.
std::optional<std::span<const format::HookSite>> find_sites_around(uintptr_t address);
void add_sites_around(uintptr_t address, std::span<const format::HookSite> sites);
// In the order of their addresses.
std::span<const format::HookSite> sites_of_machine_function(uintptr_t start);

uintptr_t function_at(const format::HookSite& site);
bool has_sites(uintptr_t function);
// At all known sites of the function. False if the code may not be changed.
bool set_hooks(uintptr_t function, bool hooked);

// For a forked child whose modules have new ids.
void forget_hook_sites();

}  // namespace hperf::agent
