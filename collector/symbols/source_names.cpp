#include "collector/symbols/source_names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "collector/symbols/dwarf_entry.h"
#include "collector/symbols/names.h"
#include "collector/symbols/suffixes.h"

namespace hperf::symbols {
namespace {

// As `relax_`, `MAIN__`, `_QQmain` and a contained procedure's `inner.0`. The test spares opening the DWARF.
bool may_be_fortran(std::string_view symbol) {
  if (symbol.starts_with("_Z") || symbol.starts_with("_R")) return false;
  return symbol.ends_with('_') || symbol.starts_with("_Q") || symbol.find('.') != std::string_view::npos;
}

// gcc nests the entry of a region in that of its function.
FunctionName name_by_scopes(DebugInfo& info, Dwarf_Die function) {
  std::vector<std::string_view> scopes = info.scope_names(function);
  const std::optional<OutlinedCode> outlined = outlined_code(scopes.back());
  std::erase_if(scopes, [](std::string_view scope) { return outlined_code(scope).has_value(); });
  const std::string qualified = fmt::format("{}", fmt::join(scopes, "::"));
  const FunctionName name{short_name(qualified), qualified};
  return outlined ? name_within(name, outlined->label) : name;
}

FunctionName name_of_entry(DebugInfo& info, Dwarf_Die function) {
  const char* symbol = linkage_name(function);
  if (symbol == nullptr || (may_be_fortran(symbol) && is_fortran(function))) {
    return name_by_scopes(info, function);
  }
  return demangle(symbol);
}

bool is_outlined(Dwarf_Die function) {
  const char* name = own_name(function);
  const char* symbol = linkage_name(function);
  return (name != nullptr && outlined_code(name)) || (symbol != nullptr && outlined_code(symbol));
}

// clang's entry for a region is not within its function's. But that function has code at the directive's line.
FunctionName name_by_holder(DebugInfo& info, uint64_t address, SourceLine directive, std::string_view label) {
  for (const uint64_t code : info.code_leading_up_to(directive, address)) {
    const CodePosition position = info.position_at(code);
    const std::optional<Dwarf_Die> holder =
        position.inlined.empty() ? info.function_at(code) : position.inlined[0].function;
    if (holder && !is_outlined(*holder)) return name_within(name_of_entry(info, *holder), label);
  }
  return name_within({}, label);
}

}  // namespace

std::optional<FunctionName> source_name(Binary& binary, const Symbol& function) {
  const std::string_view symbol = binary.table().original_name(function);
  if (!may_be_fortran(symbol)) return std::nullopt;
  DebugInfo& info = binary.debug_info();
  if (const std::optional<OutlinedCode> outlined = outlined_code(symbol); outlined && outlined->holder.empty()) {
    return name_by_holder(info, function.address, info.definition_at(function.address), outlined->label);
  }
  const std::optional<Dwarf_Die> entry = info.function_at(function.address);
  if (!entry || !is_fortran(*entry)) return std::nullopt;
  return name_by_scopes(info, *entry);
}

FunctionName inlined_name(Binary& binary, Dwarf_Die function, uint64_t address) {
  DebugInfo& info = binary.debug_info();
  const char* symbol = linkage_name(function);
  if (symbol == nullptr) symbol = own_name(function);
  const std::optional<OutlinedCode> outlined = outlined_code(symbol != nullptr ? symbol : "");
  if (!outlined) return name_of_entry(info, function);
  if (!outlined->holder.empty()) return demangle(symbol);
  return name_by_holder(info, address, info.definition_of(function), outlined->label);
}

FunctionName name_without_symbol(Binary* binary, uint64_t start, const Stub* stub) {
  if (stub != nullptr) {
    const Symbol* own = stub->symbol == nullptr ? binary->indirect_function(stub->resolver) : nullptr;
    if (const char* symbol = own != nullptr ? own->name : stub->symbol) {
      const FunctionName target = demangle(symbol);
      return {target.name + "@plt", target.signature + "@plt"};
    }
  }
  if (const auto entry = binary != nullptr ? binary->debug_info().function_at(start) : std::nullopt) {
    return inlined_name(*binary, *entry, start);
  }
  const std::string name =
      binary != nullptr ? fmt::format("{}+{:#x}", binary->file_name(), start) : fmt::format("{:#x}", start);
  return {name, name};
}

const Symbol* survivor_of_folding(Binary& binary, const Symbol& function) {
  const std::vector<const Symbol*> folded = binary.table().folded_with(function);
  if (folded.empty() || binary.origin() != Origin::kUser) return &function;
  std::optional<Dwarf_Die> entry = binary.debug_info().function_at(function.address);
  if (!entry) return &function;
  const char* linked_as = linkage_name(*entry);
  const std::string name = name_of_entry(binary.debug_info(), *entry).name;
  for (const Symbol* symbol : folded) {
    const bool is_it = linked_as ? without_marks(symbol->name) == linked_as : demangle(symbol->name).name == name;
    if (is_it) return symbol;
  }
  return &function;
}

}  // namespace hperf::symbols
