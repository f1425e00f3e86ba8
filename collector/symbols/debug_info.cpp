#include "collector/symbols/debug_info.h"

#include <dwarf.h>

#include <algorithm>
#include <filesystem>

namespace hperf {
namespace {

// Far more links than a compiler makes, so that a damaged file's cycle ends.
constexpr int kMaxLinks = 8;

template <class Visit>
void for_each_child(Dwarf_Die parent, Visit visit) {
  Dwarf_Die child;
  for (int status = dwarf_child(&parent, &child); status == 0; status = dwarf_siblingof(&child, &child)) visit(child);
}

Dwarf_Die follow(Dwarf_Die die, unsigned link) {
  Dwarf_Attribute attribute;
  for (int step = 0; step < kMaxLinks && dwarf_attr(&die, link, &attribute) != nullptr; ++step) {
    Dwarf_Die target;
    if (dwarf_formref_die(&attribute, &target) == nullptr) break;
    die = target;
  }
  return die;
}

Dwarf_Die declaration_of(Dwarf_Die function) {
  return follow(follow(function, DW_AT_abstract_origin), DW_AT_specification);
}

const char* text_attribute(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
}

// With -gsplit-dwarf a unit's entries are in another file.
Dwarf_Die full_unit(Dwarf_Die unit) {
  uint8_t type = 0;
  Dwarf_Die split{};
  const bool is_split = dwarf_cu_info(unit.cu, nullptr, &type, nullptr, &split, nullptr, nullptr, nullptr) == 0 &&
                        type == DW_UT_skeleton && split.addr != nullptr;
  return is_split ? split : unit;
}

bool is_class(int tag) { return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type; }

}  // namespace

// clang writes no .debug_aranges, so the units are asked one by one.
DebugInfo::DebugInfo(Elf* elf, PathPool& paths)
    : dwarf_(elf != nullptr ? dwarf_begin_elf(elf, DWARF_C_READ, nullptr) : nullptr), paths_(paths) {
  Dwarf_CU* unit = nullptr;
  Dwarf_Die root;
  while (dwarf_get_units(dwarf_, unit, &unit, nullptr, nullptr, &root, nullptr) == 0) add_ranges(root, unit_ranges_);
  sort_ranges(unit_ranges_);
}

DebugInfo::~DebugInfo() { dwarf_end(dwarf_); }

void DebugInfo::add_ranges(Dwarf_Die die, std::vector<Range>& ranges) {
  Dwarf_Addr base = 0, start = 0, end = 0;
  for (ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &start, &end)) > 0;) {
    if (start > 1 && start < end) ranges.push_back({start, end, die});  // the linker moves discarded code to 0 or 1
  }
}

void DebugInfo::sort_ranges(std::vector<Range>& ranges) {
  std::stable_sort(ranges.begin(), ranges.end(), [](const Range& a, const Range& b) { return a.start < b.start; });
}

DebugInfo::Range* DebugInfo::find_range(std::vector<Range>& ranges, uint64_t address) {
  const auto after =
      std::partition_point(ranges.begin(), ranges.end(), [&](const Range& range) { return range.start <= address; });
  return after != ranges.begin() && address < after[-1].end ? &after[-1] : nullptr;
}

void DebugInfo::index_functions(Dwarf_Die root, Unit& unit) {
  const bool everywhere = unit.searched == Search::kNamespaces;
  unit.searched = everywhere ? Search::kEverywhere : Search::kNamespaces;
  unit.functions.clear();
  for (std::vector<Dwarf_Die> pending{root}; !pending.empty();) {
    const Dwarf_Die scope = pending.back();
    pending.pop_back();
    for_each_child(scope, [&](Dwarf_Die& child) {
      const int tag = dwarf_tag(&child);
      if (tag == DW_TAG_subprogram && (dwarf_hasattr(&child, DW_AT_low_pc) || dwarf_hasattr(&child, DW_AT_ranges))) {
        const size_t first = unit.functions.size();
        add_ranges(child, unit.functions);
        if (first < unit.functions.size()) {
          copies_.emplace(follow(child, DW_AT_abstract_origin).addr, unit.functions[first].start);
        }
      }
      const bool may_hold_code = is_class(tag) || tag == DW_TAG_lexical_block ||
                                 (tag == DW_TAG_subprogram && !dwarf_hasattr(&child, DW_AT_declaration));
      if (tag == DW_TAG_namespace || (everywhere && may_hold_code)) pending.push_back(child);
    });
  }
  sort_ranges(unit.functions);
}

// Only gcc's lambdas and local classes lie deeper than namespaces, so the slow search is often spared.
DebugInfo::Range* DebugInfo::function_at(uint64_t address) {
  const Range* root = find_range(unit_ranges_, address);
  if (root == nullptr) return nullptr;
  Unit& unit = units_[root->die.addr];
  while (find_range(unit.functions, address) == nullptr && unit.searched != Search::kEverywhere) {
    index_functions(full_unit(root->die), unit);
  }
  return find_range(unit.functions, address);
}

std::vector<DebugInfo::Range>& DebugInfo::blocks_in(Dwarf_Die scope) {
  const auto [entry, is_new] = blocks_.try_emplace(scope.addr);
  std::vector<Range>& blocks = entry->second;
  if (!is_new) return blocks;
  // A lexical block's own ranges are not to be relied on, so the inlined calls within it are listed with its parent's.
  for (std::vector<Dwarf_Die> pending{scope}; !pending.empty();) {
    const Dwarf_Die block = pending.back();
    pending.pop_back();
    for_each_child(block, [&](Dwarf_Die& child) {
      if (dwarf_tag(&child) == DW_TAG_lexical_block) pending.push_back(child);
      if (dwarf_tag(&child) == DW_TAG_inlined_subroutine) add_ranges(child, blocks);
    });
  }
  sort_ranges(blocks);
  return blocks;
}

const std::vector<Dwarf_Die>& DebugInfo::children_of(Dwarf_Die parent) {
  const auto [entry, is_new] = children_.try_emplace(parent.addr);
  std::vector<Dwarf_Die>& children = entry->second;
  if (is_new) for_each_child(parent, [&](const Dwarf_Die& child) { children.push_back(child); });
  return children;
}

// Outermost first. dwarf_getscopes_die would read the whole unit for each call.
std::vector<Dwarf_Die> DebugInfo::scopes_around(Dwarf_Die die) {
  std::vector<Dwarf_Die> scopes;
  Dwarf_Die scope;
  if (dwarf_diecu(&die, &scope, nullptr, nullptr) == nullptr) return scopes;
  while (true) {
    const std::vector<Dwarf_Die>& children = children_of(scope);
    const auto after = std::partition_point(children.begin(), children.end(),
                                            [&](const Dwarf_Die& child) { return child.addr <= die.addr; });
    if (after == children.begin() || after[-1].addr == die.addr) return scopes;
    scope = scopes.emplace_back(after[-1]);
  }
}

std::string_view DebugInfo::whole_path(const char* file, Dwarf_Die unit) {
  if (file == nullptr) return {};
  const auto [entry, is_new] = whole_paths_.try_emplace(file);
  if (!is_new) return entry->second;
  const char* folder = text_attribute(unit, DW_AT_comp_dir);
  std::filesystem::path path = file;
  if (folder != nullptr && !path.native().starts_with(std::string(folder) + '/')) path = folder / path;
  if (path.is_absolute() && path.native().find("/../") != std::string::npos) {
    std::error_code error;  // `..` after a symbolic link, as in clang's /bin/../include, is not a matter of text
    if (std::filesystem::path real = std::filesystem::canonical(path, error); !error) path = std::move(real);
  }
  return entry->second = *paths_.insert(path.lexically_normal()).first;
}

// dwarf_decl_file refuses file 0, which in DWARF 5 is the unit's main file.
SourceLine DebugInfo::line_in_attributes(Dwarf_Die die, unsigned file_name, unsigned line_name) {
  Dwarf_Attribute attribute;
  Dwarf_Word line = 0, file = 0;
  Dwarf_Die unit;
  Dwarf_Files* files = nullptr;
  if (dwarf_formudata(dwarf_attr_integrate(&die, line_name, &attribute), &line) != 0 ||
      dwarf_formudata(dwarf_attr_integrate(&die, file_name, &attribute), &file) != 0 ||
      dwarf_cu_die(attribute.cu, &unit, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr) == nullptr ||
      dwarf_getsrcfiles(&unit, &files, nullptr) != 0) {
    return {};
  }
  return {whole_path(dwarf_filesrc(files, file, nullptr, nullptr), unit), uint32_t(line)};
}

SourceLine DebugInfo::line_at(uint64_t address) {
  Range* unit = find_range(unit_ranges_, address);
  Dwarf_Line* row = unit != nullptr ? dwarf_getsrc_die(&unit->die, address) : nullptr;
  int line = 0;
  if (dwarf_lineno(row, &line) != 0) return {};
  return {whole_path(dwarf_linesrc(row, nullptr, nullptr), unit->die), uint32_t(line)};
}

SourceLine DebugInfo::definition_of(Dwarf_Die function) {
  const SourceLine own = line_in_attributes(function, DW_AT_decl_file, DW_AT_decl_line);
  if (own.line != 0) return own;
  // gcc gives the position of a lambda, or of an implicit constructor, to its class alone.
  const std::vector<Dwarf_Die> scopes = scopes_around(declaration_of(function));
  return scopes.empty() ? own : line_in_attributes(scopes.back(), DW_AT_decl_file, DW_AT_decl_line);
}

SourceLine DebugInfo::definition_at(uint64_t address) {
  const Range* function = function_at(address);
  const SourceLine declared = function != nullptr ? definition_of(function->die) : SourceLine{};
  return declared.line != 0 ? declared : line_at(address);
}

CodePosition DebugInfo::position_at(uint64_t address) {
  std::vector<Dwarf_Die> calls;
  for (const Range* scope = function_at(address); scope != nullptr;) {
    scope = find_range(blocks_in(scope->die), address);
    if (scope != nullptr) calls.push_back(scope->die);
  }
  CodePosition position{{}, line_at(address)};
  for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
    position.inlined.push_back({follow(*call, DW_AT_abstract_origin), position.line});
    position.line = line_in_attributes(*call, DW_AT_call_file, DW_AT_call_line);
  }
  return position;
}

std::optional<uint64_t> DebugInfo::out_of_line_copy(const Dwarf_Die& function) const {
  const auto copy = copies_.find(function.addr);
  return copy != copies_.end() ? std::optional(copy->second) : std::nullopt;
}

const char* DebugInfo::linkage_name(Dwarf_Die function) {
  const char* name = text_attribute(function, DW_AT_linkage_name);
  return name != nullptr ? name : text_attribute(function, DW_AT_MIPS_linkage_name);
}

std::string DebugInfo::qualified_name(Dwarf_Die function) {
  std::string qualified;
  for (Dwarf_Die scope : scopes_around(declaration_of(function))) {
    const int tag = dwarf_tag(&scope);
    if (tag == DW_TAG_lexical_block) continue;
    const char* name = dwarf_diename(&scope);
    qualified += name != nullptr ? name : tag == DW_TAG_namespace ? "(anonymous namespace)" : "{lambda}";
    qualified += "::";
  }
  const char* name = dwarf_diename(&function);
  return qualified + (name != nullptr ? name : "[inlined]");
}

}  // namespace hperf
