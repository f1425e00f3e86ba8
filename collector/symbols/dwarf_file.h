// Opens a file's DWARF, and does for libdw what older ones cannot: it unpacks zstd, and follows dwz's relative links.
#pragma once

#include <elfutils/libdw.h>

#include <memory>
#include <string>
#include <vector>

#include "collector/symbols/elf_file.h"

namespace hperf::symbols {

class DwarfFile {
 public:
  // `file` was at `path`, and must outlive this. Its sections are changed in memory, so it can be opened only once.
  DwarfFile(ElfFile& file, const std::string& path);

  // Null if nothing can be read.
  Dwarf* handle() const { return dwarf_.get(); }
  // Why some or all cannot be read, as the end of a sentence, or empty.
  const std::string& problem() const { return problem_; }

 private:
  using Handle = std::unique_ptr<Dwarf, int (*)(Dwarf*)>;

  Handle open(ElfFile& file);
  bool unpack(Section& section);

  std::string problem_;
  std::vector<std::unique_ptr<char[]>> unpacked_sections_;
  std::unique_ptr<ElfFile> shared_file_;
  Handle shared_dwarf_{nullptr, dwarf_end};
  Handle dwarf_{nullptr, dwarf_end};
};

}  // namespace hperf::symbols
