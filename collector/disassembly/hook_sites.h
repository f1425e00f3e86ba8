// Finds the calls of the function hooks in a file's code, for lean timing. See agent/format/hook_sites.h.
#pragma once

#include <vector>

#include "collector/disassembly/instruction.h"
#include "collector/symbols/elf_file.h"

namespace hperf::disassembly {

// Addresses are those in the file.
struct FoundSite {
  uint64_t address;
  Patch patch;
  uint64_t function;
  bool is_indirect;
  bool is_enter;
  uint64_t machine_function;
};

// Of the machine functions that reach into those addresses, in order. Throws InputError.
std::vector<FoundSite> find_hook_sites(const symbols::ElfFile& file, uint64_t start, uint64_t end);

}  // namespace hperf::disassembly
