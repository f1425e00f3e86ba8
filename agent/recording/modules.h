// Which program or library holds an address. Nothing here takes the loader's lock.
#pragma once

#include <cstdint>

#include "agent/base/brief_lock.h"
#include "agent/base/fixed_text.h"
#include "agent/format/units.h"
#include "agent/recording/recording_map.h"

namespace hperf::agent {

// Call once, before any other function here.
void find_program();
const Path& program_path();

// Records the module at first sight. A library that is loaded again at the same address keeps its id.
uint32_t module_id_at(uintptr_t address, Patience patience = Patience::kSeconds);
bool is_within_module(uintptr_t address);
inline format::CodeAddress locate(uintptr_t address) { return format::code_address(module_id_at(address), address); }

// For a forked child's recording: either lists the parent's modules in it, under the same ids, or starts afresh.
bool copy_modules(const RecordingMap& parents);
void forget_modules();

}  // namespace hperf::agent
