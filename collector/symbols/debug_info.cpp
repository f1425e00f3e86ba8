#include "collector/symbols/debug_info.h"

#include <dwarf.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <tuple>

#include "collector/symbols/dwarf_entry.h"

namespace hperf::symbols {
namespace {

bool is_class(int tag) { return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type; }

struct LineTable {
  explicit LineTable(Dwarf_Die unit) {
    if (dwarf_getsrclines(&unit, &rows, &size) != 0) size = 0;
  }
  Dwarf_Line* row(size_t index) const { return dwarf_onesrcline(rows, index); }
  uint64_t address(size_t index) const {
    Dwarf_Addr value = 0;
    dwarf_lineaddr(row(index), &value);
    return value;
  }
  // Such a row holds the address after the code.
  bool ends_code(size_t index) const {
    bool ends = true;
    dwarf_lineendsequence(row(index), &ends);
    return ends;
  }

  Dwarf_Lines* rows = nullptr;
  size_t size = 0;
};

}  // namespace

// clang writes no .debug_aranges, so the units are asked one by one.
DebugInfo::DebugInfo(Dwarf* dwarf, PathPool& paths) : paths_(paths) {
  if (dwarf == nullptr) return;
  Dwarf_CU* unit = nullptr;
  Dwarf_Die root;
  int status = 0;
  while ((status = dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &root, nullptr)) == 0) {
    if (dwarf_tag(&root) == DW_TAG_invalid) problem_ = "it is damaged, or in a form that libdw does not know";
    add_ranges(root, unit_ranges_);
  }
  if (status < 0) problem_ = fmt::format("libdw says \"{}\"", dwarf_errmsg(-1));
  sort_ranges(unit_ranges_);
}

std::set<std::string> DebugInfo::compiled_files() {
  std::set<std::string> files;
  for (const Range& range : unit_ranges_) {
    const Dwarf_Die unit = full_unit(range.die);
    if (const char* name = text_attribute(unit, DW_AT_name)) files.emplace(whole_path(name, range.die));
  }
  return files;
}

// With -gsplit-dwarf a unit's entries are in another file.
Dwarf_Die DebugInfo::full_unit(Dwarf_Die unit) {
  uint8_t type = 0;
  Dwarf_Die split{};
  if (dwarf_cu_info(unit.cu, nullptr, &type, nullptr, &split, nullptr, nullptr, nullptr) != 0 ||
      type != DW_UT_skeleton) {
    return unit;
  }
  if (split.addr != nullptr) return split;
  const char* name = text_attribute(unit, DW_AT_dwo_name);
  if (name == nullptr) name = text_attribute(unit, DW_AT_GNU_dwo_name);
  problem_ = fmt::format("its part {} is missing or of another build", whole_path(name, unit));
  return unit;
}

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
      if (tag == DW_TAG_namespace || tag == DW_TAG_module || (everywhere && may_hold_code)) pending.push_back(child);
    });
  }
  sort_ranges(unit.functions);
}

// Only gcc's lambdas and local classes lie deeper than namespaces, so the slow search is often spared.
std::optional<Dwarf_Die> DebugInfo::function_at(uint64_t address) {
  const Range* root = find_range(unit_ranges_, address);
  if (root == nullptr) return std::nullopt;
  Unit& unit = units_[root->die.addr];
  while (find_range(unit.functions, address) == nullptr && unit.searched != Search::kEverywhere) {
    index_functions(full_unit(root->die), unit);
  }
  const Range* function = find_range(unit.functions, address);
  return function != nullptr ? std::optional(function->die) : std::nullopt;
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
  if (dwarf_formudata(find_attribute(die, line_name, attribute), &line) != 0 ||
      dwarf_formudata(find_attribute(die, file_name, attribute), &file) != 0 ||
      dwarf_cu_die(attribute.cu, &unit, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr) == nullptr ||
      dwarf_getsrcfiles(&unit, &files, nullptr) != 0) {
    return {};
  }
  return {whole_path(dwarf_filesrc(files, file, nullptr, nullptr), unit), uint32_t(line)};
}

SourceLine DebugInfo::line_of(Dwarf_Line* row, Dwarf_Die unit) {
  int line = 0;
  if (dwarf_lineno(row, &line) != 0) return {};
  return {whole_path(dwarf_linesrc(row, nullptr, nullptr), unit), uint32_t(line)};
}

SourceLine DebugInfo::line_at(uint64_t address) {
  Range* unit = find_range(unit_ranges_, address);
  return unit != nullptr ? line_of(dwarf_getsrc_die(&unit->die, address), unit->die) : SourceLine{};
}

// An optimised function's first instruction has several lines, of which the first is its heading.
SourceLine DebugInfo::first_line_at(uint64_t address) {
  const Range* unit = find_range(unit_ranges_, address);
  if (unit == nullptr) return {};
  const LineTable table(unit->die);
  size_t first = 0;
  for (size_t end = table.size; first < end;) {
    const size_t middle = first + (end - first) / 2;
    if (table.address(middle) < address || (table.address(middle) == address && table.ends_code(middle))) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  return first < table.size && table.address(first) == address ? line_of(table.row(first), unit->die)
                                                               : line_at(address);
}

std::vector<uint64_t> DebugInfo::code_leading_up_to(SourceLine line, uint64_t near) {
  const Range* unit = find_range(unit_ranges_, near);
  if (unit == nullptr) return {};
  const LineTable table(unit->die);
  std::vector<std::tuple<uint32_t, uint64_t, uint64_t>> by_distance;
  for (size_t index = 0; index < table.size; ++index) {
    const SourceLine other = line_of(table.row(index), unit->die);
    if (other.file != line.file || other.line == 0 || other.line > line.line || table.ends_code(index)) continue;
    // Code is emitted before what was moved out of it, so higher addresses, which wrap around here, come last.
    by_distance.emplace_back(line.line - other.line, near - table.address(index), table.address(index));
  }
  std::sort(by_distance.begin(), by_distance.end());
  std::vector<uint64_t> addresses;
  addresses.reserve(by_distance.size());
  for (const auto& [lines, bytes, address] : by_distance) addresses.push_back(address);
  return addresses;
}

std::vector<Dwarf_Die> DebugInfo::units() const {
  std::set<const void*> seen;
  std::vector<Dwarf_Die> roots;
  for (const Range& range : unit_ranges_) {
    if (seen.insert(range.die.addr).second) roots.push_back(range.die);
  }
  return roots;
}

std::set<std::string_view> DebugInfo::source_files() {
  std::set<std::string_view> paths;
  for (Dwarf_Die unit : units()) {
    Dwarf_Files* files = nullptr;
    size_t count = 0;
    if (dwarf_getsrcfiles(&unit, &files, &count) != 0) continue;
    for (size_t at = 0; at < count; ++at) paths.insert(whole_path(dwarf_filesrc(files, at, nullptr, nullptr), unit));
  }
  return paths;
}

std::set<std::string_view> DebugInfo::build_folders() {
  std::set<std::string_view> folders;
  for (const Dwarf_Die& unit : units()) {
    if (const char* folder = text_attribute(unit, DW_AT_comp_dir)) folders.insert(folder);
  }
  return folders;
}

std::vector<Dwarf_Die> DebugInfo::inlined_functions() {
  std::vector<Dwarf_Die> functions, pending = units();
  for (Dwarf_Die& unit : pending) unit = full_unit(unit);
  while (!pending.empty()) {
    const Dwarf_Die scope = pending.back();
    pending.pop_back();
    for_each_child(scope, [&](Dwarf_Die& child) {
      if (dwarf_tag(&child) == DW_TAG_namespace) pending.push_back(child);
      if (dwarf_tag(&child) == DW_TAG_subprogram && dwarf_hasattr(&child, DW_AT_inline)) functions.push_back(child);
    });
  }
  return functions;
}

SourceLine DebugInfo::definition_of(Dwarf_Die function) {
  const SourceLine own = line_in_attributes(function, DW_AT_decl_file, DW_AT_decl_line);
  if (own.line != 0) return own;
  // gcc gives the position of a lambda, or of an implicit constructor, to its class alone.
  std::vector<Dwarf_Die> scopes = scopes_around(declaration_of(function));
  return scopes.empty() || !is_class(dwarf_tag(&scopes.back()))
             ? own
             : line_in_attributes(scopes.back(), DW_AT_decl_file, DW_AT_decl_line);
}

SourceLine DebugInfo::definition_at(uint64_t address) {
  std::optional<Dwarf_Die> function = function_at(address);
  if (!function) return first_line_at(address);
  if (const SourceLine declared = definition_of(*function); declared.line != 0) return declared;
  Dwarf_Addr base = 0, start = address, end = 0;
  dwarf_ranges(&*function, 0, &base, &start, &end);  // `address` may be in its cold part
  return first_line_at(start);
}

CodePosition DebugInfo::position_at(uint64_t address) {
  std::vector<Dwarf_Die> calls;
  if (const std::optional<Dwarf_Die> function = function_at(address)) {
    for (const Range* call = find_range(blocks_in(*function), address); call != nullptr;) {
      calls.push_back(call->die);
      call = find_range(blocks_in(call->die), address);
    }
  }
  CodePosition position{{}, line_at(address)};
  for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
    Dwarf_Die function = follow(*call, DW_AT_abstract_origin);
    if (dwarf_tag(&function) == DW_TAG_subprogram) position.inlined.push_back({function, position.line});
    position.line = line_in_attributes(*call, DW_AT_call_file, DW_AT_call_line);
  }
  return position;
}

std::optional<uint64_t> DebugInfo::out_of_line_copy(const Dwarf_Die& function) const {
  const auto copy = copies_.find(function.addr);
  return copy != copies_.end() ? std::optional(copy->second) : std::nullopt;
}

std::vector<std::string_view> DebugInfo::scope_names(Dwarf_Die function) {
  std::vector<std::string_view> names;
  for (Dwarf_Die scope : scopes_around(declaration_of(function))) {
    const int tag = dwarf_tag(&scope);
    if (tag == DW_TAG_lexical_block) continue;
    const char* name = own_name(scope);
    names.emplace_back(name != nullptr ? name : tag == DW_TAG_namespace ? "(anonymous namespace)" : "{lambda}");
  }
  const char* name = own_name(function);
  names.emplace_back(name != nullptr ? name : "[inlined]");
  return names;
}

}  // namespace hperf::symbols
