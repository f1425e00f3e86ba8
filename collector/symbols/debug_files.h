// Finds the files that hold what was stripped from a program or library. Never asks a debuginfod server.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "collector/symbols/elf_file.h"

namespace hperf::symbols {

struct DebugFile {
  std::unique_ptr<ElfFile> file;
  std::string problem;  // why one that exists cannot be used, as the end of a sentence
};

// The separate debug file of what was loaded from `path`: by its build id, or else by the link in `stripped`, which
// may be null.
DebugFile find_debug_file(const std::string& path, std::string_view build_id, const ElfFile* stripped);

// MiniDebugInfo: the symbols that a stripped file does not export, compressed into one of its sections.
DebugFile unpack_mini_debug_info(const ElfFile& stripped);

// The file into which dwz moved what the DWARF of several files had in common.
DebugFile find_shared_debug_file(const ElfFile& user, const std::string& path_of_user);

}  // namespace hperf::symbols
