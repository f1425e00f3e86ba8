#include "collector/symbols/dwarf_entry.h"

#include <dwarf.h>

#include <optional>

namespace hperf::symbols {
namespace {

// Far more links than a compiler makes, so that a damaged file's cycle ends.
constexpr int kMaxLinks = 8;

std::optional<Dwarf_Die> linked_entry(Dwarf_Die die, unsigned link) {
  Dwarf_Attribute attribute;
  Dwarf_Die target;
  if (dwarf_attr(&die, link, &attribute) == nullptr) return std::nullopt;
  // libdw 0.188 would look for DWARF 5's form of a link into dwz's file in this one.
  if (attribute.form == DW_FORM_ref_sup4) attribute.form = DW_FORM_GNU_ref_alt;
  return dwarf_formref_die(&attribute, &target) != nullptr ? std::optional(target) : std::nullopt;
}

}  // namespace

Dwarf_Die follow(Dwarf_Die die, unsigned link) {
  for (int step = 0; step < kMaxLinks; ++step) {
    const std::optional<Dwarf_Die> target = linked_entry(die, link);
    if (!target) break;
    die = *target;
  }
  return die;
}

Dwarf_Attribute* find_attribute(Dwarf_Die die, unsigned name, Dwarf_Attribute& attribute) {
  if (dwarf_tag(&die) == DW_TAG_compile_unit) return dwarf_attr_integrate(&die, name, &attribute);  // or its skeleton's
  for (int step = 0; step < kMaxLinks; ++step) {
    if (dwarf_attr(&die, name, &attribute) != nullptr) return &attribute;
    std::optional<Dwarf_Die> next = linked_entry(die, DW_AT_abstract_origin);
    if (!next) next = linked_entry(die, DW_AT_specification);
    if (!next) break;
    die = *next;
  }
  return nullptr;
}

Dwarf_Die declaration_of(Dwarf_Die function) {
  return follow(follow(function, DW_AT_abstract_origin), DW_AT_specification);
}

const char* text_attribute(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(find_attribute(die, name, attribute));
}

const char* own_name(Dwarf_Die entry) { return text_attribute(entry, DW_AT_name); }

const char* linkage_name(Dwarf_Die function) {
  const char* name = text_attribute(function, DW_AT_linkage_name);
  return name != nullptr ? name : text_attribute(function, DW_AT_MIPS_linkage_name);
}

bool is_fortran(Dwarf_Die function) {
  Dwarf_Die declaration = declaration_of(function);  // with link-time optimisation, in another unit
  Dwarf_Die unit;
  const int language = dwarf_srclang(dwarf_diecu(&declaration, &unit, nullptr, nullptr));
  constexpr int kFortran18 = 0x2d;
  return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 || language == DW_LANG_Fortran95 ||
         language == DW_LANG_Fortran03 || language == DW_LANG_Fortran08 || language == kFortran18;
}

}  // namespace hperf::symbols
