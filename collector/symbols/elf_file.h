#pragma once

#include <gelf.h>
#include <sys/stat.h>

#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hperf::symbols {

enum class Binding : uint8_t { kGlobal, kWeak, kLocal };

struct Symbol {
  uint64_t address;
  uint64_t size;
  const char* name;
  uint32_t object_file;  // the same for the local symbols of one object file; 0 if unknown or not local
  Binding binding;
  bool indirect;  // an IFUNC: `address` is that of the resolver, which picks the code at load time
  bool imported;  // defined elsewhere. `address` is 0, or that of the stub that stands for it in a non-PIE program
};

struct Section {
  Elf_Scn* handle;
  GElf_Shdr header;
  std::string_view name;

  // As they are stored, which may be compressed.
  std::string_view bytes() const;
};

// The value at an offset, in this machine's byte order. Nothing if it does not fit.
template <class Value>
std::optional<Value> value_at(std::string_view bytes, size_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(Value)) return std::nullopt;
  Value value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

// A program, library or debug file. It holds no descriptor, and its strings live as long as it does.
class ElfFile {
 public:
  enum class Table : uint8_t { kFull, kDynamic };

  // Null unless the path names a readable ELF file.
  static std::unique_ptr<ElfFile> open(const std::string& path);
  static std::unique_ptr<ElfFile> from_bytes(std::string bytes);
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;
  ~ElfFile();

  Elf* handle() const { return elf_; }
  const std::string& path() const { return path_; }
  const struct stat& status() const { return status_; }
  std::string_view build_id() const;
  uint16_t machine() const;
  bool has_dwarf() const;
  std::vector<Symbol> functions(Table table) const { return symbols(table, STT_FUNC, STT_GNU_IFUNC); }
  std::vector<Symbol> variables(Table table) const { return symbols(table, STT_OBJECT, STT_COMMON); }

  // Those that have contents.
  std::vector<Section> sections() const;
  std::optional<Section> section(std::string_view name) const;

  std::vector<GElf_Phdr> segments() const;
  // What is loaded at an address, up to the end of its segment.
  std::string_view bytes_from(uint64_t address) const;

 private:
  ElfFile() { elf_version(EV_CURRENT); }

  std::vector<Symbol> symbols(Table table, unsigned wanted_type, unsigned other_type) const;

  Elf* elf_ = nullptr;
  std::string path_;
  std::string bytes_;  // unless it is a mapped file
  struct stat status_ {};
};

}  // namespace hperf::symbols
