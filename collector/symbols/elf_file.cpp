#include "collector/symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <gelf.h>
#include <unistd.h>
#include <zlib.h>

#include <filesystem>

namespace hperf {
namespace {

constexpr std::string_view kDebugRoot = "/usr/lib/debug";

template <class Matches>
Elf_Scn* find_section(Elf* elf, GElf_Shdr& header, Matches matches) {
  for (Elf_Scn* section = elf_nextscn(elf, nullptr); section != nullptr; section = elf_nextscn(elf, section)) {
    if (gelf_getshdr(section, &header) != nullptr && matches()) return section;
  }
  return nullptr;
}

uint32_t checksum(const ElfFile& file) {
  size_t size = 0;
  const char* bytes = elf_rawfile(file.handle(), &size);
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes), size);
}

}  // namespace

std::unique_ptr<ElfFile> ElfFile::open(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return nullptr;
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return nullptr;
  elf_version(EV_CURRENT);
  Elf* elf = fstat(file, &status) == 0 ? elf_begin(file, ELF_C_READ_MMAP, nullptr) : nullptr;
  std::unique_ptr<ElfFile> result(new ElfFile(elf, status));
  const bool usable = elf_kind(elf) == ELF_K_ELF && elf_cntl(elf, ELF_C_FDREAD) == 0;
  close(file);
  return usable ? std::move(result) : nullptr;
}

ElfFile::~ElfFile() { elf_end(elf_); }

std::string_view ElfFile::build_id() const {
  const void* bytes = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(elf_, &bytes);
  return size > 0 ? std::string_view(static_cast<const char*>(bytes), size) : std::string_view();
}

bool ElfFile::has_dwarf() const {
  size_t names = 0;
  GElf_Shdr header{};
  return elf_getshdrstrndx(elf_, &names) == 0 &&
         nullptr != find_section(elf_, header, [&] {
           const char* name = elf_strptr(elf_, names, header.sh_name);
           return name != nullptr && std::string_view(name).ends_with("debug_info") && header.sh_type != SHT_NOBITS;
         });
}

std::vector<Symbol> ElfFile::functions(Table table) const {
  const GElf_Word type = table == Table::kFull ? SHT_SYMTAB : SHT_DYNSYM;
  GElf_Shdr header{};
  Elf_Data* data = elf_getdata(find_section(elf_, header, [&] { return header.sh_type == type; }), nullptr);
  std::vector<Symbol> symbols;
  GElf_Sym symbol{};
  for (int index = 1; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
    if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC && GELF_ST_TYPE(symbol.st_info) != STT_GNU_IFUNC) continue;
    const char* name = elf_strptr(elf_, header.sh_link, symbol.st_name);
    if (name == nullptr || *name == '\0') continue;
    symbols.push_back({symbol.st_value, symbol.st_size, name, GELF_ST_BIND(symbol.st_info) != STB_LOCAL,
                       symbol.st_shndx == SHN_UNDEF});
  }
  return symbols;
}

std::unique_ptr<ElfFile> ElfFile::open_linked_debug_file(const std::string& own_path) const {
  GElf_Word wanted_checksum = 0;
  const char* name = dwelf_elf_gnu_debuglink(elf_, &wanted_checksum);
  if (name == nullptr) return nullptr;
  std::error_code error;
  const std::string folder = std::filesystem::weakly_canonical(own_path, error).parent_path();
  for (const std::string& place : {folder, folder + "/.debug", std::string(kDebugRoot) + folder}) {
    std::unique_ptr<ElfFile> file = open(place + "/" + name);
    if (!file || file->status_.st_ino == status_.st_ino) continue;
    if (build_id().empty() ? checksum(*file) == wanted_checksum : file->build_id() == build_id()) return file;
  }
  return nullptr;
}

std::unique_ptr<ElfFile> open_debug_file(std::string_view build_id) {
  if (build_id.empty()) return nullptr;
  std::string hex;
  for (const unsigned char byte : build_id) hex += fmt::format("{:02x}", byte);
  auto file = ElfFile::open(fmt::format("{}/.build-id/{}/{}.debug", kDebugRoot, hex.substr(0, 2), hex.substr(2)));
  return file && file->build_id() == build_id ? std::move(file) : nullptr;
}

}  // namespace hperf
