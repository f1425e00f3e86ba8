// Code that only jumps on, for x86-64 and AArch64. No symbol tells where it leads, so its instructions are read.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "collector/symbols/elf_file.h"

namespace hperf::symbols {

// An entry of the procedure linkage table (PLT).
struct Stub {
  uint64_t start;
  uint64_t end;
  const char* symbol;  // that it leads to; null if it leads to one of the file's own IFUNCs,
  uint64_t resolver;   // which then has this address
};

// Ascending.
std::vector<Stub> read_stubs(const ElfFile& file);

// The entries of the global offset table that the loader fills with a symbol's address.
std::vector<uint64_t> table_slots_of(const ElfFile& file, std::string_view symbol);

// Where a function leads whose whole body is one jump.
std::optional<uint64_t> jump_target(const ElfFile& file, const Symbol& function);

}  // namespace hperf::symbols
