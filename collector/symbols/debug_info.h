// Source positions and inlined calls, from DWARF. Addresses are those in the file.
#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "collector/symbols/source_line.h"

namespace hperf::symbols {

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
  // With a null `dwarf` every answer is empty. File names are kept in `paths`.
  DebugInfo(Dwarf* dwarf, PathPool& paths);

  bool empty() const { return unit_ranges_.empty(); }
  // Why a part that was asked for cannot be read, as the end of a sentence. Else empty.
  const std::string& problem() const { return problem_; }

  // The source files that were compiled into code, without their headers.
  std::set<std::string> compiled_files();
  std::optional<Dwarf_Die> function_at(uint64_t address);
  SourceLine definition_at(uint64_t address);
  CodePosition position_at(uint64_t address);
  // The code of a line and of those above it in its file, within the unit of `near`. The closest comes first.
  std::vector<uint64_t> code_leading_up_to(SourceLine line, uint64_t near);

  // Each once: the files that the line tables name, and the folders in which their units were compiled.
  std::set<std::string_view> source_files();
  std::set<std::string_view> build_folders();
  // The abstract forms of the functions that were inlined somewhere. It reads every unit.
  std::vector<Dwarf_Die> inlined_functions();

  SourceLine definition_of(Dwarf_Die function);
  std::optional<uint64_t> out_of_line_copy(const Dwarf_Die& function) const;
  // Outermost first, and ending with its own. For functions that have no linkage name, such as gcc's static ones.
  std::vector<std::string_view> scope_names(Dwarf_Die function);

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

  std::vector<Dwarf_Die> units() const;
  Dwarf_Die full_unit(Dwarf_Die unit);
  void index_functions(Dwarf_Die root, Unit& unit);
  std::vector<Range>& blocks_in(Dwarf_Die scope);
  const std::vector<Dwarf_Die>& children_of(Dwarf_Die parent);
  std::vector<Dwarf_Die> scopes_around(Dwarf_Die die);
  SourceLine line_at(uint64_t address);
  SourceLine first_line_at(uint64_t address);
  SourceLine line_of(Dwarf_Line* row, Dwarf_Die unit);
  SourceLine line_in_attributes(Dwarf_Die die, unsigned file_name, unsigned line_name);
  std::string_view whole_path(const char* file, Dwarf_Die unit);

  PathPool& paths_;
  std::string problem_;
  std::vector<Range> unit_ranges_;
  // These are keyed by Dwarf_Die::addr.
  std::unordered_map<const void*, Unit> units_;
  std::unordered_map<const void*, uint64_t> copies_;
  std::unordered_map<const void*, std::vector<Range>> blocks_;
  std::unordered_map<const void*, std::vector<Dwarf_Die>> children_;
  std::unordered_map<const char*, std::string_view> whole_paths_;
};

}  // namespace hperf::symbols
