#include "collector/symbols/binary.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <initializer_list>
#include <tuple>

namespace hperf {
namespace {

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::any_of(starts.begin(), starts.end(), [&](std::string_view start) { return text.starts_with(start); });
}

Origin origin_of(std::string_view path, std::string_view name) {
  if (name.starts_with("libagent.so")) return Origin::kAgent;
  if (name.starts_with("ld-linux")) return Origin::kLoader;
  if (starts_with_any(name, {"libjemalloc", "libtcmalloc", "libmimalloc", "libtbbmalloc"})) return Origin::kAllocator;
  if (starts_with_any(name,
                      {"libc.so", "libm.so", "libdl.so", "libpthread.so", "libresolv.so", "libnss_", "libstdc++.so",
                       "libgcc_s.so", "libc++.so", "libc++abi.so", "libgomp.so", "libomp.so", "linux-vdso"})) {
    return Origin::kRuntime;
  }
  return starts_with_any(path, {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/"}) ? Origin::kSystem : Origin::kUser;
}

std::unique_ptr<ElfFile> open_if_same(const std::string& path, const LoadedModule& module) {
  std::unique_ptr<ElfFile> file = ElfFile::open(path);
  if (!file) return nullptr;
  const struct stat& status = file->status();
  const bool same = !module.build_id.empty()
                        ? file->build_id() == module.build_id
                        : status.st_ino == module.inode && uint64_t(status.st_size) == module.file_size &&
                              status.st_mtim.tv_sec == module.modified_ns / 1'000'000'000 &&
                              status.st_mtim.tv_nsec == module.modified_ns % 1'000'000'000;
  return same ? std::move(file) : nullptr;
}

std::unique_ptr<ElfFile> open_loaded_file(const LoadedModule& module, const std::string& proc_folder) {
  if (auto file = open_if_same(module.path, module)) return file;
  if (proc_folder.empty()) return nullptr;
  if (auto file = open_if_same(proc_folder + (module.is_program ? "/exe" : "/root" + module.path), module)) return file;
  // Only a privileged user may follow these links.
  const std::string first_mapping = fmt::format("{:x}-", module.start);
  std::error_code error;
  for (std::filesystem::directory_iterator entry(proc_folder + "/map_files", error), end; entry != end;
       entry.increment(error)) {
    if (entry->path().filename().native().starts_with(first_mapping)) return open_if_same(entry->path(), module);
  }
  return nullptr;
}

// Of several names for one address, the one that a programmer would write: `strdup`, not `__GI___strdup`.
auto obscurity(const Symbol& symbol) {
  return std::tuple(!symbol.global, std::strspn(symbol.name, "_"), std::strlen(symbol.name),
                    std::string_view(symbol.name));
}

bool calls_the_hooks(const std::vector<Symbol>& symbols) {
  return std::any_of(symbols.begin(), symbols.end(), [](const Symbol& symbol) {
    return symbol.imported && std::string_view(symbol.name) == "__cyg_profile_func_enter";
  });
}

}  // namespace

Binary::Binary(const LoadedModule& module, const std::string& proc_folder)
    : path_(module.path), origin_(module.is_program ? Origin::kUser : origin_of(path_, file_name())) {
  if (origin_ == Origin::kAgent) return;  // its frames are never shown
  file_ = open_loaded_file(module, proc_folder);
  if (!file_ || !file_->has_dwarf()) debug_file_ = open_debug_file(module.build_id);
  if (file_ && !debug_file_ && !file_->has_dwarf()) debug_file_ = file_->open_linked_debug_file(path_);
  read_functions();
}

void Binary::read_functions() {
  if (file_) functions_ = file_->functions(ElfFile::Table::kFull);
  if (functions_.empty() && debug_file_) functions_ = debug_file_->functions(ElfFile::Table::kFull);
  if (file_) {
    const std::vector<Symbol> dynamic = file_->functions(ElfFile::Table::kDynamic);
    if (origin_ == Origin::kSystem && calls_the_hooks(dynamic)) origin_ = Origin::kUser;
    const bool stripped = functions_.empty();
    std::copy_if(dynamic.begin(), dynamic.end(), std::back_inserter(functions_),
                 [&](const Symbol& symbol) { return stripped || symbol.imported; });
  }
  std::erase_if(functions_, [](const Symbol& symbol) { return symbol.address == 0; });
  std::sort(functions_.begin(), functions_.end(), [](const Symbol& a, const Symbol& b) {
    return a.address != b.address ? a.address < b.address : obscurity(a) < obscurity(b);
  });
  const auto same_address = [](const Symbol& a, const Symbol& b) { return a.address == b.address; };
  functions_.erase(std::unique(functions_.begin(), functions_.end(), same_address), functions_.end());
}

std::string_view Binary::file_name() const { return std::string_view(path_).substr(path_.rfind('/') + 1); }

const Symbol* Binary::function_at(uint64_t address) const {
  const auto after = std::partition_point(functions_.begin(), functions_.end(),
                                          [&](const Symbol& symbol) { return symbol.address <= address; });
  if (after == functions_.begin()) return nullptr;
  const Symbol& symbol = after[-1];
  return address - symbol.address < std::max<uint64_t>(symbol.size, 1) ? &symbol : nullptr;
}

const Symbol* Binary::exported(std::string_view name) {
  if (exports_.empty() && file_) {
    exports_ = file_->functions(ElfFile::Table::kDynamic);
    std::erase_if(exports_, [](const Symbol& symbol) { return symbol.imported; });
    std::sort(exports_.begin(), exports_.end(),
              [](const Symbol& a, const Symbol& b) { return std::strcmp(a.name, b.name) < 0; });
  }
  const auto match =
      std::partition_point(exports_.begin(), exports_.end(), [&](const Symbol& symbol) { return symbol.name < name; });
  return match != exports_.end() && match->name == name ? &*match : nullptr;
}

const ElfFile* Binary::dwarf_file() const {
  if (origin_ != Origin::kUser) return nullptr;
  return file_ && file_->has_dwarf() ? file_.get() : debug_file_.get();
}

}  // namespace hperf
