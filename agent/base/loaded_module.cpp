#include "agent/base/loaded_module.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include <cstring>

#include "agent/base/atomic.h"
#include "agent/base/next.h"
#include "agent/base/readable.h"

namespace hperf::agent {
namespace {

std::span<const ElfW(Rela)> relocations_of(const link_map& module, ElfW(Sxword) start, ElfW(Sxword) size) {
  return {reinterpret_cast<const ElfW(Rela)*>(dynamic_entry(module, start)),
          dynamic_entry(module, size) / sizeof(ElfW(Rela))};
}

// The loader makes part of a module read-only once it has relocated it.
void write_slot(const dl_find_object& module, const void*& slot, const void* value) {
  const uintptr_t page = page_of(reinterpret_cast<uintptr_t>(&slot));
  bool is_writable = false, is_protected = false;
  for (const auto& segment : segments_of(module)) {
    const AddressRange range{module.dlfo_link_map->l_addr + segment.p_vaddr, segment.p_memsz};
    if (!range.contains(reinterpret_cast<uintptr_t>(&slot))) continue;
    is_writable |= segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0;
    is_protected |= segment.p_type == PT_GNU_RELRO && page < page_of(range.end());
  }
  if (!is_writable || (is_protected && sys(SYS_mprotect, page, page_size(), PROT_READ | PROT_WRITE) != 0)) return;
  store_release(slot, value);
  if (is_protected) sys(SYS_mprotect, page, page_size(), PROT_READ);
}

// One for each version of the function. It goes by the GNU hash table, which every current linker writes.
template <class Visit>
void for_each_definition(const dl_find_object& module, const char* name, Visit visit) {
  const link_map& map = *module.dlfo_link_map;
  const auto* table = reinterpret_cast<const uint32_t*>(dynamic_entry(map, DT_GNU_HASH));
  if (static_cast<const void*>(table) < module.dlfo_map_start) return;
  auto* symbols = reinterpret_cast<ElfW(Sym)*>(dynamic_entry(map, DT_SYMTAB));
  const auto* names = reinterpret_cast<const char*>(dynamic_entry(map, DT_STRTAB));
  const uint32_t bucket_count = table[0], first_hashed = table[1], filter_words = table[2];
  const uint32_t* const buckets = table + 4 + filter_words * (sizeof(ElfW(Addr)) / sizeof(uint32_t));
  uint32_t hash = 5381;
  for (const char* letter = name; *letter != '\0'; ++letter) hash = hash * 33 + static_cast<unsigned char>(*letter);
  for (uint32_t index = buckets[hash % bucket_count]; index != 0; ++index) {
    ElfW(Sym)& symbol = symbols[index];
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
        std::strcmp(names + symbol.st_name, name) == 0)
      visit(symbol);
    if ((buckets[bucket_count + index - first_hashed] & 1) != 0) return;  // the end of the chain
  }
}

}  // namespace

AddressRange range_of_module(const void* address_within) {
  dl_find_object module;
  if (_dl_find_object(const_cast<void*>(address_within), &module) != 0) return {};
  const auto start = reinterpret_cast<uintptr_t>(module.dlfo_map_start);
  return {start, reinterpret_cast<uintptr_t>(module.dlfo_map_end) - start};
}

// No library has a reason to replace this function.
AddressRange libc_range() { return range_of_module(reinterpret_cast<void*>(next().__cxa_at_quick_exit)); }

std::span<const ElfW(Phdr)> segments_of(const dl_find_object& module) {
  if (module.dlfo_link_map->l_name[0] == '\0') {
    return {reinterpret_cast<const ElfW(Phdr)*>(getauxval(AT_PHDR)), getauxval(AT_PHNUM)};
  }
  const auto* file = static_cast<const ElfW(Ehdr)*>(module.dlfo_map_start);
  if (std::memcmp(file->e_ident, ELFMAG, SELFMAG) != 0) return {};
  if (file->e_phoff + file->e_phnum * sizeof(ElfW(Phdr)) > page_size()) return {};
  return {reinterpret_cast<const ElfW(Phdr)*>(reinterpret_cast<const char*>(file) + file->e_phoff), file->e_phnum};
}

uintptr_t dynamic_entry(const link_map& module, ElfW(Sxword) tag) {
  const ElfW(Dyn)* entry = module.l_ld;
  while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
  return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

bool rebind(const dl_find_object& module, std::span<const Rebinding> functions, Unbound unbound) {
  const link_map& map = *module.dlfo_link_map;
  const auto* symbols = reinterpret_cast<const ElfW(Sym)*>(dynamic_entry(map, DT_SYMTAB));
  const auto* names = reinterpret_cast<const char*>(dynamic_entry(map, DT_STRTAB));
  if (static_cast<const void*>(symbols) < module.dlfo_map_start) return false;  // a read-only dynamic section
  bool found = false;
  const auto rebind_all = [&](std::span<const ElfW(Rela)> relocations, bool may_be_lazy) {
    for (const auto& relocation : relocations) {
      if (ELF64_R_SYM(relocation.r_info) == 0) continue;
      const char* name = names + symbols[ELF64_R_SYM(relocation.r_info)].st_name;
      for (size_t index = 0; index < functions.size(); ++index) {
        if (std::strcmp(name, functions[index].name) != 0) continue;
        auto& slot = *reinterpret_cast<const void**>(map.l_addr + relocation.r_offset);
        const bool is_unbound = may_be_lazy && slot >= module.dlfo_map_start && slot < module.dlfo_map_end;
        if (slot != functions[index].bound_to && !is_unbound) continue;
        write_slot(module, slot, functions[index].replacement);
        found |= index == 0;
      }
    }
  };
  rebind_all(relocations_of(map, DT_RELA, DT_RELASZ), false);
  rebind_all(relocations_of(map, DT_JMPREL, DT_PLTRELSZ), unbound == Unbound::kRebind);
  return found;
}

const void* definition_in(const dl_find_object& module, const char* name) {
  const void* definition = nullptr;
  for_each_definition(module, name, [&](const ElfW(Sym) & symbol) {
    definition = reinterpret_cast<const void*>(module.dlfo_link_map->l_addr + symbol.st_value);
  });
  return definition;
}

void redirect_definitions(const dl_find_object& module, std::span<const Rebinding> functions) {
  const uintptr_t bias = module.dlfo_link_map->l_addr, table = dynamic_entry(*module.dlfo_link_map, DT_SYMTAB);
  for (const auto& segment : segments_of(module)) {
    const AddressRange range{bias + segment.p_vaddr, segment.p_memsz};
    if (segment.p_type != PT_LOAD || !range.contains(table)) continue;
    // The table may share its pages with code that other threads are running.
    const int rights = PROT_READ | ((segment.p_flags & PF_X) != 0 ? PROT_EXEC : 0);
    const AddressRange pages = range_between(page_of(table), range.end());
    const bool is_protected = (segment.p_flags & PF_W) == 0;
    if (is_protected && sys(SYS_mprotect, pages.start, pages.size, rights | PROT_WRITE) != 0) return;
    for (const Rebinding& function : functions) {
      for_each_definition(module, function.name, [&](ElfW(Sym) & symbol) {
        if (bias + symbol.st_value == reinterpret_cast<uintptr_t>(function.bound_to))
          store_release(symbol.st_value, reinterpret_cast<uintptr_t>(function.replacement) - bias);
      });
    }
    if (is_protected) sys(SYS_mprotect, pages.start, pages.size, rights);
  }
}

}  // namespace hperf::agent
