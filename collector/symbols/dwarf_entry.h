// Reads one entry of DWARF's tree, and follows its links.
#pragma once

#include <elfutils/libdw.h>

namespace hperf::symbols {

template <class Visit>
void for_each_child(Dwarf_Die parent, Visit visit) {
  Dwarf_Die child;
  for (int status = dwarf_child(&parent, &child); status == 0; status = dwarf_siblingof(&child, &child)) visit(child);
}

// The end of a chain of links of one kind, such as DW_AT_abstract_origin.
Dwarf_Die follow(Dwarf_Die die, unsigned link);
Dwarf_Die declaration_of(Dwarf_Die function);

// An entry's own attribute, or else that of its abstract form or its declaration. Null if there is none.
Dwarf_Attribute* find_attribute(Dwarf_Die die, unsigned name, Dwarf_Attribute& attribute);
const char* text_attribute(Dwarf_Die die, unsigned name);
const char* own_name(Dwarf_Die entry);
const char* linkage_name(Dwarf_Die function);

bool is_fortran(Dwarf_Die function);

}  // namespace hperf::symbols
