// The address ranges that are the agent's, so that the program's limits can be kept for the program.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "agent/base/address_range.h"

namespace hperf::agent {

// Under `ulimit -v` or `ulimit -d` the agent maps an eighth of the limit at most.
bool fits_own_share(size_t more_bytes);
bool has_address_space_limit();

inline AddressRange g_agent_module;
inline bool is_agent_code(uintptr_t address) { return g_agent_module.contains(address); }

// False for want of memory, and then the range must not be used.
bool add_own_mapping(const void* start, size_t size);
// The agent's code and data, and the libraries that it has loaded for itself. They are no part of the share.
AddressRange add_own_module(const void* address_within);
void remove_own_mapping(const void* start);

long run_with_own_mappings(long (*work)(std::span<const AddressRange>, void*), void* argument);

// Gives `work` the ranges, in the order of their addresses. It must not allocate.
template <class Work>
long with_own_mappings(Work work) {
  return run_with_own_mappings(
      [](std::span<const AddressRange> own, void* argument) -> long { return (*static_cast<Work*>(argument))(own); },
      &work);
}

// For a forked child, where the holder of the list's lock does not exist.
void unlock_own_mappings();

}  // namespace hperf::agent
