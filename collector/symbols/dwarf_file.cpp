#include "collector/symbols/dwarf_file.h"

#include <fmt/format.h>
#include <libdeflate.h>
#include <zstd.h>

#include <algorithm>
#include <new>

#include "collector/symbols/debug_files.h"

namespace hperf::symbols {
namespace {

constexpr GElf_Word kZstd = 2;  // ELFCOMPRESS_ZSTD, which glibc has since 2.37

// libdw would decompress the first of these, though nothing here reads them. By the last two it would look for dwz's
// file itself, and take one of another build.
constexpr std::string_view kHidden[] = {".debug_loc",      ".debug_loclists",   ".debug_macro",
                                        ".debug_macinfo",  ".debug_frame",      ".debug_aranges",
                                        ".debug_pubnames", ".gnu_debugaltlink", ".debug_sup"};

// libdeflate takes less than half the time of the zlib that libelf would call.
bool decompress(const Elf64_Chdr& header, std::string_view packed, char* bytes) {
  if (header.ch_type == kZstd)
    return ZSTD_decompress(bytes, header.ch_size, packed.data(), packed.size()) == header.ch_size;
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> state(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  return state && libdeflate_zlib_decompress(state.get(), packed.data(), packed.size(), bytes, header.ch_size,
                                             nullptr) == LIBDEFLATE_SUCCESS;
}

}  // namespace

DwarfFile::DwarfFile(ElfFile& file, const std::string& path) {
  DebugFile shared = find_shared_debug_file(file, path);
  problem_ = std::move(shared.problem);
  shared_file_ = std::move(shared.file);
  if (shared_file_) shared_dwarf_ = open(*shared_file_);
  dwarf_ = open(file);
  if (dwarf_ && shared_dwarf_) dwarf_setalt(dwarf_.get(), shared_dwarf_.get());
}

DwarfFile::Handle DwarfFile::open(ElfFile& file) {
  Handle dwarf(nullptr, dwarf_end);
  for (Section& section : file.sections()) {
    if (std::find(std::begin(kHidden), std::end(kHidden), section.name) != std::end(kHidden)) {
      section.header.sh_type = SHT_NOBITS;
      gelf_update_shdr(section.handle, &section.header);
    } else if ((section.header.sh_flags & SHF_COMPRESSED) != 0 && section.name.starts_with(".debug_")) {
      if (!unpack(section)) return dwarf;
    }
  }
  dwarf.reset(dwarf_begin_elf(file.handle(), DWARF_C_READ, nullptr));
  if (!dwarf) problem_ = fmt::format("libdw says \"{}\"", dwarf_errmsg(-1));
  return dwarf;
}

bool DwarfFile::unpack(Section& section) {
  const auto fail = [&](std::string_view why) {
    problem_ = fmt::format("its section {} {}", section.name, why);
    return false;
  };
  const std::optional<Elf64_Chdr> header = value_at<Elf64_Chdr>(section.bytes(), 0);
  if (!header) return fail("is damaged");
  if (header->ch_type != ELFCOMPRESS_ZLIB && header->ch_type != kZstd)
    return fail("is compressed with neither zlib nor zstd");
  constexpr uint64_t kBestZstdRatio = 1 << 15;
  if (header->ch_size / kBestZstdRatio > section.bytes().size()) return fail("is damaged");

  char* bytes = unpacked_sections_.emplace_back(new (std::nothrow) char[header->ch_size]).get();
  Elf_Data* data = elf_getdata(section.handle, nullptr);
  if (bytes == nullptr || data == nullptr || !decompress(*header, section.bytes().substr(sizeof *header), bytes)) {
    return fail("is damaged");
  }
  data->d_buf = bytes;
  data->d_type = ELF_T_BYTE;
  data->d_size = section.header.sh_size = header->ch_size;
  section.header.sh_flags &= ~GElf_Xword{SHF_COMPRESSED};
  gelf_update_shdr(section.handle, &section.header);
  return true;
}

}  // namespace hperf::symbols
