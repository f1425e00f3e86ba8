// Finds the very file that a process loaded. One that has since taken its name is never used.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace hperf::symbols {

class ElfFile;
struct Symbol;

// One loading of a program or library: see format::Module.
struct LoadedModule {
  uint32_t id = 0;
  std::string path;
  bool is_program = false;
  uint64_t bias = 0;
  uint64_t start = 0;
  uint64_t inode = 0;
  uint64_t file_size = 0;
  int64_t modified_ns = 0;
  std::string build_id;
};

// As if the file had been started.
LoadedModule program_in(const ElfFile& file);

inline bool is_vdso(std::string_view file_name) { return file_name.starts_with("linux-vdso"); }
inline bool is_memfd(std::string_view path) { return path.starts_with("/memfd:"); }

// `proc_folder` is the process's folder under /proc while it lives, else empty. Null if the file is not to be had.
std::unique_ptr<ElfFile> open_loaded_file(const LoadedModule& module, const std::string& proc_folder);

// The code that each of a library's IFUNCs picks on this processor, under the IFUNC's name. Empty unless hperf itself
// runs with the same library.
std::vector<Symbol> resolve_indirect_functions(const ElfFile& library, const std::string& path);

}  // namespace hperf::symbols
