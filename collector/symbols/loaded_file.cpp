#include "collector/symbols/loaded_file.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>
#include <sys/auxv.h>

#include <filesystem>

#include "collector/symbols/elf_file.h"

namespace hperf::symbols {
namespace {

namespace fs = std::filesystem;

int64_t modified_ns(const ElfFile& file) {
  return file.status().st_mtim.tv_sec * 1'000'000'000 + file.status().st_mtim.tv_nsec;
}

std::unique_ptr<ElfFile> open_if_same(const std::string& path, const LoadedModule& module) {
  std::unique_ptr<ElfFile> file = ElfFile::open(path);
  if (!file) return nullptr;
  const struct stat& status = file->status();
  const bool same = !module.build_id.empty()
                        ? file->build_id() == module.build_id
                        : status.st_ino == module.inode && uint64_t(status.st_size) == module.file_size &&
                              modified_ns(*file) == module.modified_ns;
  return same ? std::move(file) : nullptr;
}

// The kernel gives all processes the same one. Its section headers come last.
std::unique_ptr<ElfFile> own_vdso_if_same(const LoadedModule& module) {
  const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr || module.build_id.empty()) return nullptr;
  const size_t size = header->e_shoff + header->e_shnum * sizeof(ElfW(Shdr));
  std::unique_ptr<ElfFile> file = ElfFile::from_bytes({reinterpret_cast<const char*>(header), size});
  return file && file->build_id() == module.build_id ? std::move(file) : nullptr;
}

template <class MayBeIt>
std::unique_ptr<ElfFile> open_among(const std::string& folder, const LoadedModule& module, MayBeIt may_be_it) {
  std::error_code error;
  for (fs::directory_iterator link(folder, error), end; link != end; link.increment(error)) {
    if (auto file = may_be_it(link->path()) ? open_if_same(link->path(), module) : nullptr) return file;
  }
  return nullptr;
}

}  // namespace

LoadedModule program_in(const ElfFile& file) {
  return {.path = fs::canonical(file.path()),
          .is_program = true,
          .inode = file.status().st_ino,
          .file_size = uint64_t(file.status().st_size),
          .modified_ns = modified_ns(file),
          .build_id = std::string(file.build_id())};
}

std::unique_ptr<ElfFile> open_loaded_file(const LoadedModule& module, const std::string& proc_folder) {
  if (is_vdso(module.path)) return own_vdso_if_same(module);
  if (auto file = open_if_same(module.path, module)) return file;
  if (proc_folder.empty()) return nullptr;
  if (auto file = open_if_same(proc_folder + (module.is_program ? "/exe" : "/root" + module.path), module)) return file;

  // A memfd or a removed file that the process holds open. None of its other files is touched.
  const auto has_its_name = [&](const fs::path& link) {
    std::error_code error;
    const std::string target = fs::read_symlink(link, error);
    return target == module.path || target == module.path + " (deleted)";
  };
  if (auto file = open_among(proc_folder + "/fd", module, has_its_name)) return file;

  // Only a privileged user may follow these links.
  const std::string first_mapping = fmt::format("{:x}-", module.start);
  return open_among(proc_folder + "/map_files", module,
                    [&](const fs::path& link) { return link.filename().native().starts_with(first_mapping); });
}

std::vector<Symbol> resolve_indirect_functions(const ElfFile& library, const std::string& path) {
  const std::unique_ptr<void, int (*)(void*)> own(dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD), dlclose);
  const link_map* map = nullptr;
  if (!own || dlinfo(own.get(), RTLD_DI_LINKMAP, &map) != 0) return {};
  const std::unique_ptr<ElfFile> own_file = ElfFile::open(map->l_name);
  if (!own_file || library.build_id().empty() || own_file->build_id() != library.build_id()) return {};
  std::vector<Symbol> picked;
  for (Symbol symbol : library.functions(ElfFile::Table::kDynamic)) {
    if (!symbol.indirect || symbol.imported) continue;
    symbol.address = reinterpret_cast<uintptr_t>(dlsym(own.get(), symbol.name)) - map->l_addr;
    symbol.size = 0;
    if (!library.bytes_from(symbol.address).empty()) picked.push_back(symbol);  // `time` picks code in the vDSO
  }
  return picked;
}

}  // namespace hperf::symbols
