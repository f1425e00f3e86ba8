#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct Elf;

namespace hperf {

struct Symbol {
  uint64_t address;
  uint64_t size;
  const char* name;
  bool global;
  bool imported;  // defined elsewhere. `address` is 0, or that of the stub that stands for it in a non-PIE program
};

// A mapped program, library or debug file. It holds no descriptor, and its strings live as long as it does.
class ElfFile {
 public:
  enum class Table : uint8_t { kFull, kDynamic };

  // Null unless the path names a readable ELF file.
  static std::unique_ptr<ElfFile> open(const std::string& path);
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;
  ~ElfFile();

  Elf* handle() const { return elf_; }
  const struct stat& status() const { return status_; }
  std::string_view build_id() const;
  bool has_dwarf() const;
  std::vector<Symbol> functions(Table table) const;

  // The separate debug file that this one links to, given where this one was loaded from, or null.
  std::unique_ptr<ElfFile> open_linked_debug_file(const std::string& own_path) const;

 private:
  ElfFile(Elf* elf, const struct stat& status) : elf_(elf), status_(status) {}

  Elf* elf_;
  struct stat status_;
};

// The installed debug file with that build id, or null. Never asks a debuginfod server.
std::unique_ptr<ElfFile> open_debug_file(std::string_view build_id);

}  // namespace hperf
