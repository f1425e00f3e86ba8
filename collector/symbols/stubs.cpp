#include "collector/symbols/stubs.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>

namespace hperf::symbols {
namespace {

constexpr std::string_view kEndbr64 = "\xf3\x0f\x1e\xfa";
constexpr uint32_t kBti = 0xd503245f;

// By the address of the slot in the global offset table that the stub jumps through.
using StubsBySlot = std::unordered_map<uint64_t, Stub>;

int64_t signed_bits(uint32_t value, int bits) { return int64_t(uint64_t{value} << (64 - bits)) >> (64 - bits); }

// Each stub is `jmp *slot(%rip)`, perhaps after `endbr64`, `bnd` or mold's `mov $index, %r11d`.
void find_x86_stubs(const Section& section, StubsBySlot& stubs) {
  const std::string_view code = section.bytes();
  const bool are_short = section.header.sh_entsize == 8 || (section.name == ".plt.got" && code.starts_with("\xff\x25"));
  const size_t size = are_short ? 8 : 16;
  for (size_t offset = 0; offset + size <= code.size(); offset += size) {
    std::string_view rest = code.substr(offset, size);
    if (rest.starts_with(kEndbr64)) rest.remove_prefix(kEndbr64.size());
    if (rest.starts_with("\x41\xbb") && rest.size() >= 6) rest.remove_prefix(6);
    if (rest.starts_with('\xf2')) rest.remove_prefix(1);
    const std::optional<int32_t> distance = value_at<int32_t>(rest, 2);
    if (!rest.starts_with("\xff\x25") || !distance) continue;
    const uint64_t start = section.header.sh_addr + offset;
    stubs[start + size - rest.size() + 6 + *distance] = {start, start + size};
  }
}

// Each stub is `adrp x16, page` and `ldr x17, [x16, offset]`, perhaps after `bti c`, and goes on to its `br x17`.
void find_aarch64_stubs(const Section& section, StubsBySlot& stubs) {
  constexpr uint32_t kBranch = 0xd61f0220;
  const auto word = [code = section.bytes()](size_t offset) { return value_at<uint32_t>(code, offset).value_or(0); };
  for (size_t offset = 0; offset < section.bytes().size(); offset += 4) {
    const uint32_t adrp = word(offset), ldr = word(offset + 4);
    if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211) continue;
    const uint64_t address = section.header.sh_addr + offset;
    const int64_t pages = signed_bits((adrp >> 5 << 2) | (adrp >> 29 & 3), 21);
    const uint64_t slot = (address / 4096 + pages) * 4096 + (ldr >> 10 & 0xfff) * 8;
    stubs[slot] = {address - (word(offset - 4) == kBti ? 4 : 0), address + (word(offset + 12) == kBranch ? 16 : 20)};
  }
}

// Calls `visit(relocation, name)` for the loader's relocations. `name()` gives that of its symbol, or null.
template <class Visit>
void for_each_relocation(const ElfFile& file, Visit visit) {
  for (const Section& section : file.sections()) {
    if (section.header.sh_type != SHT_RELA || (section.header.sh_flags & SHF_ALLOC) == 0) continue;
    Elf_Data* data = elf_getdata(section.handle, nullptr);
    Elf_Scn* table = elf_getscn(file.handle(), section.header.sh_link);
    GElf_Shdr table_header;
    if (gelf_getshdr(table, &table_header) == nullptr) continue;
    GElf_Rela relocation;
    for (int index = 0; gelf_getrela(data, index, &relocation) != nullptr; ++index) {
      visit(relocation, [&]() -> const char* {
        GElf_Sym symbol;
        const int number = int(GELF_R_SYM(relocation.r_info));
        if (number == 0 || gelf_getsym(elf_getdata(table, nullptr), number, &symbol) == nullptr) return nullptr;
        return elf_strptr(file.handle(), table_header.sh_link, symbol.st_name);
      });
    }
  }
}

}  // namespace

std::vector<Stub> read_stubs(const ElfFile& file) {
  const std::vector<Section> sections = file.sections();
  StubsBySlot unnamed;
  for (const Section& section : sections) {
    if (!section.name.starts_with(".plt") && section.name != ".iplt") continue;
    if (file.machine() == EM_X86_64) find_x86_stubs(section, unnamed);
    if (file.machine() == EM_AARCH64) find_aarch64_stubs(section, unnamed);
  }
  std::vector<Stub> stubs;
  for_each_relocation(file, [&](const GElf_Rela& relocation, auto name) {
    if (auto found = unnamed.extract(relocation.r_offset))
      stubs.push_back({found.mapped().start, found.mapped().end, name(), uint64_t(relocation.r_addend)});
  });
  std::sort(stubs.begin(), stubs.end(), [](const Stub& a, const Stub& b) { return a.start < b.start; });
  return stubs;
}

std::vector<uint64_t> table_slots_of(const ElfFile& file, std::string_view symbol) {
  std::vector<uint64_t> slots;
  for_each_relocation(file, [&](const GElf_Rela& relocation, auto name) {
    const uint64_t type = GELF_R_TYPE(relocation.r_info);
    const bool is_slot = file.machine() == EM_X86_64 ? type == R_X86_64_GLOB_DAT || type == R_X86_64_JUMP_SLOT
                                                     : type == R_AARCH64_GLOB_DAT || type == R_AARCH64_JUMP_SLOT;
    if (const char* own = is_slot ? name() : nullptr; own != nullptr && own == symbol)
      slots.push_back(relocation.r_offset);
  });
  return slots;
}

std::optional<uint64_t> jump_target(const ElfFile& file, const Symbol& function) {
  std::string_view code = file.bytes_from(function.address).substr(0, function.size);
  const uint64_t end = function.address + code.size();
  if (code.starts_with(kEndbr64) || value_at<uint32_t>(code, 0) == kBti) code.remove_prefix(4);
  if (file.machine() == EM_X86_64) {
    if (code.size() == 5 && code[0] == '\xe9') return end + *value_at<int32_t>(code, 1);
    if (code.size() == 2 && code[0] == '\xeb') return end + *value_at<int8_t>(code, 1);
  } else if (file.machine() == EM_AARCH64 && code.size() == 4) {
    if (const uint32_t word = *value_at<uint32_t>(code, 0); word >> 26 == 5) return end - 4 + 4 * signed_bits(word, 26);
  }
  return std::nullopt;
}

}  // namespace hperf::symbols
