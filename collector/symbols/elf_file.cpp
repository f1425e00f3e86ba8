#include "collector/symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

namespace hperf::symbols {
namespace {

Binding binding_of(const GElf_Sym& symbol) {
  const unsigned binding = GELF_ST_BIND(symbol.st_info);
  return binding == STB_LOCAL ? Binding::kLocal : binding == STB_WEAK ? Binding::kWeak : Binding::kGlobal;
}

}  // namespace

std::string_view Section::bytes() const {
  const Elf_Data* data = elf_rawdata(handle, nullptr);
  if (data == nullptr || data->d_buf == nullptr) return {};
  return {static_cast<const char*>(data->d_buf), data->d_size};
}

std::unique_ptr<ElfFile> ElfFile::open(const std::string& path) {
  std::unique_ptr<ElfFile> file(new ElfFile);
  file->path_ = path;
  if (stat(path.c_str(), &file->status_) != 0 || !S_ISREG(file->status_.st_mode)) return nullptr;
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return nullptr;
  if (fstat(descriptor, &file->status_) == 0) file->elf_ = elf_begin(descriptor, ELF_C_READ_MMAP, nullptr);
  const bool usable = elf_kind(file->elf_) == ELF_K_ELF && elf_cntl(file->elf_, ELF_C_FDREAD) == 0;
  close(descriptor);
  return usable ? std::move(file) : nullptr;
}

std::unique_ptr<ElfFile> ElfFile::from_bytes(std::string bytes) {
  std::unique_ptr<ElfFile> file(new ElfFile);
  file->bytes_ = std::move(bytes);
  file->elf_ = elf_memory(file->bytes_.data(), file->bytes_.size());
  return elf_kind(file->elf_) == ELF_K_ELF ? std::move(file) : nullptr;
}

ElfFile::~ElfFile() { elf_end(elf_); }

std::string_view ElfFile::build_id() const {
  const void* bytes = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(elf_, &bytes);
  return size > 0 ? std::string_view(static_cast<const char*>(bytes), size) : std::string_view();
}

uint16_t ElfFile::machine() const {
  GElf_Ehdr header;
  return gelf_getehdr(elf_, &header) != nullptr ? header.e_machine : EM_NONE;
}

bool ElfFile::has_dwarf() const { return section(".debug_info") || section(".zdebug_info"); }

std::vector<Section> ElfFile::sections() const {
  std::vector<Section> sections;
  size_t names = 0;
  if (elf_getshdrstrndx(elf_, &names) != 0) return sections;
  for (Elf_Scn* handle = elf_nextscn(elf_, nullptr); handle != nullptr; handle = elf_nextscn(elf_, handle)) {
    GElf_Shdr header;
    if (gelf_getshdr(handle, &header) == nullptr || header.sh_type == SHT_NOBITS) continue;
    const char* name = elf_strptr(elf_, names, header.sh_name);
    sections.push_back({handle, header, name != nullptr ? name : ""});
  }
  return sections;
}

std::optional<Section> ElfFile::section(std::string_view name) const {
  for (const Section& section : sections()) {
    if (section.name == name) return section;
  }
  return std::nullopt;
}

std::vector<GElf_Phdr> ElfFile::segments() const {
  std::vector<GElf_Phdr> segments;
  for (GElf_Phdr segment; gelf_getphdr(elf_, int(segments.size()), &segment) != nullptr;) segments.push_back(segment);
  return segments;
}

std::string_view ElfFile::bytes_from(uint64_t address) const {
  size_t size = 0;
  const char* start = elf_rawfile(elf_, &size);
  GElf_Phdr segment;
  for (int index = 0; start != nullptr && gelf_getphdr(elf_, index, &segment) != nullptr; ++index) {
    if (segment.p_type != PT_LOAD || segment.p_offset > size) continue;
    const std::string_view loaded = std::string_view(start, size).substr(segment.p_offset, segment.p_filesz);
    if (address - segment.p_vaddr < loaded.size()) return loaded.substr(address - segment.p_vaddr);
  }
  return {};
}

std::vector<Symbol> ElfFile::symbols(Table table, unsigned wanted_type, unsigned other_type) const {
  const GElf_Word wanted = table == Table::kFull ? SHT_SYMTAB : SHT_DYNSYM;
  const std::vector<Section> all = sections();
  const auto section =
      std::find_if(all.begin(), all.end(), [&](const Section& one) { return one.header.sh_type == wanted; });
  if (section == all.end()) return {};
  Elf_Data* data = elf_getdata(section->handle, nullptr);
  std::vector<Symbol> symbols;
  uint32_t object_file = 0;
  GElf_Sym symbol{};
  for (int index = 1; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
    const unsigned type = GELF_ST_TYPE(symbol.st_info);
    if (type != wanted_type && type != other_type && type != STT_FILE) continue;
    const char* name = elf_strptr(elf_, section->header.sh_link, symbol.st_name);
    const bool has_name = name != nullptr && *name != '\0';
    if (type == STT_FILE) object_file = has_name ? index : 0;
    if (type == STT_FILE || !has_name) continue;
    const Binding binding = binding_of(symbol);
    symbols.push_back({symbol.st_value, symbol.st_size, name, binding == Binding::kLocal ? object_file : 0, binding,
                       type == STT_GNU_IFUNC, symbol.st_shndx == SHN_UNDEF});
  }
  return symbols;
}

}  // namespace hperf::symbols
