// One program or library, and the function that each of its addresses belongs to. Addresses are those in the file.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collector/symbols/debug_info.h"
#include "collector/symbols/dwarf_file.h"
#include "collector/symbols/loaded_file.h"
#include "collector/symbols/origin.h"
#include "collector/symbols/stubs.h"
#include "collector/symbols/symbol_table.h"
#include "collector/symbols/unwind_table.h"

namespace hperf::symbols {

struct Code {
  std::optional<uint64_t> start;  // of the function or stub; unknown outside all symbols and unwind entries
  const Symbol* symbol;           // null if it has none
  const Stub* stub;               // null outside the PLT
};

class Binary {
 public:
  // `proc_folder` is the process's folder under /proc while it lives, else empty. File names are kept in `paths`.
  Binary(const LoadedModule& module, const std::string& proc_folder, PathPool& paths);

  const std::string& path() const { return path_; }
  std::string_view file_name() const;
  Origin origin() const { return origin_; }
  bool found() const { return file_ || debug_file_; }
  // Whether only the exported functions have symbols.
  bool is_stripped() const { return is_stripped_; }
  const ElfFile* file() const { return file_.get(); }
  const SymbolTable& table() const { return table_; }

  Code code_at(uint64_t address);
  // The variable that holds an address, or null.
  const Symbol* variable_at(uint64_t address);
  // Every address by which the hooks can know a function, ascending.
  std::vector<uint64_t> entry_points();
  const Symbol* exported(std::string_view name);
  // The IFUNC that has its resolver at this address.
  const Symbol* indirect_function(uint64_t resolver) const;

  // Empty for the system's libraries: one look-up in libc's takes longer than a whole collection should.
  DebugInfo& debug_info();
  // Why debug data that exists, and was needed so far, cannot be read, as the end of a sentence. Else empty.
  std::string debug_problem() const;

 private:
  void read_symbols();
  const std::vector<Stub>& stubs();
  const Symbol* routine_for(const Symbol& symbol) const;
  const Symbol* unlisted_function(uint64_t start);

  std::string path_;
  Origin origin_;
  PathPool& paths_;
  std::unique_ptr<ElfFile> file_;
  std::unique_ptr<ElfFile> debug_file_;
  std::unique_ptr<ElfFile> mini_debug_info_;
  std::string debug_file_problem_;
  bool is_stripped_ = false;
  SymbolTable table_;
  UnwindTable unwind_table_;
  // These are read on first use.
  std::optional<std::vector<Stub>> stubs_;
  std::optional<SymbolTable> exports_;
  std::optional<SymbolTable> variables_;
  std::optional<SymbolTable> unlisted_;
  std::optional<DwarfFile> dwarf_;
  std::optional<DebugInfo> debug_info_;
};

}  // namespace hperf::symbols
