// Source positions and inlined calls, from DWARF. Addresses are those in the file.
#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "collector/symbols/source_line.h"

namespace hperf {

struct InlinedCall {
  Dwarf_Die function;  // its abstract form, which all its copies in one unit share
  SourceLine line;     // where it was at
};

struct CodePosition {
  std::vector<InlinedCall> inlined;  // innermost first
  SourceLine line;                   // in the function that holds the code
};

class DebugInfo {
 public:
  // With a null or unusable `elf` every answer is empty. File names are kept in `paths`.
  DebugInfo(Elf* elf, PathPool& paths);
  DebugInfo(const DebugInfo&) = delete;
  DebugInfo& operator=(const DebugInfo&) = delete;
  ~DebugInfo();

  SourceLine definition_at(uint64_t address);
  CodePosition position_at(uint64_t address);

  SourceLine definition_of(Dwarf_Die function);
  std::optional<uint64_t> out_of_line_copy(const Dwarf_Die& function) const;
  static const char* linkage_name(Dwarf_Die function);
  // For functions that have no linkage name: those of C, and gcc's with internal linkage.
  std::string qualified_name(Dwarf_Die function);

 private:
  struct Range {
    uint64_t start;
    uint64_t end;
    Dwarf_Die die;
  };
  enum class Search : uint8_t { kNone, kNamespaces, kEverywhere };
  struct Unit {
    Search searched = Search::kNone;
    std::vector<Range> functions;
  };

  static void add_ranges(Dwarf_Die die, std::vector<Range>& ranges);
  static void sort_ranges(std::vector<Range>& ranges);
  static Range* find_range(std::vector<Range>& ranges, uint64_t address);

  Range* function_at(uint64_t address);
  void index_functions(Dwarf_Die root, Unit& unit);
  std::vector<Range>& blocks_in(Dwarf_Die scope);
  const std::vector<Dwarf_Die>& children_of(Dwarf_Die parent);
  std::vector<Dwarf_Die> scopes_around(Dwarf_Die die);
  SourceLine line_at(uint64_t address);
  SourceLine line_in_attributes(Dwarf_Die die, unsigned file_name, unsigned line_name);
  std::string_view whole_path(const char* file, Dwarf_Die unit);

  Dwarf* dwarf_;
  PathPool& paths_;
  std::vector<Range> unit_ranges_;
  // These are keyed by Dwarf_Die::addr.
  std::unordered_map<const void*, Unit> units_;
  std::unordered_map<const void*, uint64_t> copies_;
  std::unordered_map<const void*, std::vector<Range>> blocks_;
  std::unordered_map<const void*, std::vector<Dwarf_Die>> children_;
  std::unordered_map<const char*, std::string_view> whole_paths_;
};

}  // namespace hperf
