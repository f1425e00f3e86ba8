#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "collector/symbols/elf_file.h"

namespace hperf {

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

enum class Origin : uint8_t {
  kUser,
  kSystem,   // any other library of the distribution
  kRuntime,  // of C or C++
  kLoader,
  kAllocator,  // jemalloc and the like
  kAgent,
};

// The symbols of the very file that was loaded. A file that has since taken its name is never used.
class Binary {
 public:
  // `proc_folder` is the process's folder under /proc while it lives, else empty.
  Binary(const LoadedModule& module, const std::string& proc_folder);

  const std::string& path() const { return path_; }
  std::string_view file_name() const;
  Origin origin() const { return origin_; }
  bool found() const { return file_ || debug_file_; }

  // One for each address, ascending.
  const std::vector<Symbol>& functions() const { return functions_; }
  const Symbol* function_at(uint64_t address) const;
  const Symbol* exported(std::string_view name);

  // Null for the system's libraries too: one look-up in libc's takes longer than a whole collection should.
  const ElfFile* dwarf_file() const;

 private:
  void read_functions();

  std::string path_;
  Origin origin_;
  std::unique_ptr<ElfFile> file_;
  std::unique_ptr<ElfFile> debug_file_;
  std::vector<Symbol> functions_;
  std::vector<Symbol> exports_;  // by name; read on first use
};

}  // namespace hperf
