#include "collector/page/provenance.h"

#include <elfutils/libdw.h>
#include <sys/utsname.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "agent/platform/clock.h"
#include "collector/symbols/binary.h"

namespace hperf::page {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kSecond = 1'000'000'000;

// Several paths can lead to one file, so files are compared by their real paths.
class Unproven {
 public:
  explicit Unproven(const std::set<std::string>& files) {
    for (const std::string& file : files) {
      std::error_code error;
      by_real_path_.emplace(fs::canonical(file, error), file);
      names_.insert(fs::path(file).filename());
    }
  }

  bool empty() const { return by_real_path_.empty(); }

  void prove(const fs::path& file) {
    if (std::error_code error; names_.contains(file.filename())) by_real_path_.erase(fs::weakly_canonical(file, error));
  }

  void prove_all_in(const fs::path& folder) {
    const std::string start = fs::canonical(folder) / "";
    std::erase_if(by_real_path_, [&](const auto& entry) { return entry.first.starts_with(start); });
  }

  std::set<std::string> rest() const {
    std::set<std::string> files;
    for (const auto& [real_path, file] : by_real_path_) files.insert(file);
    return files;
  }

 private:
  std::multimap<std::string, std::string> by_real_path_;
  std::set<std::string> names_;
};

bool ran_here(const Profile& profile) {
  utsname system{};
  uname(&system);
  return profile.end_ns <= static_cast<int64_t>(read_clock_ns(CLOCK_REALTIME)) + kSecond &&
         std::any_of(profile.processes.begin(), profile.processes.end(),
                     [&](const Process& process) { return process.host == system.nodename; });
}

void prove_files_of(Dwarf_Die unit, Unproven& files) {
  Dwarf_Files* table = nullptr;
  size_t count = 0;
  if (dwarf_getsrcfiles(&unit, &table, &count) != 0) return;
  const char* const* folders = nullptr;
  size_t folder_count = 0;
  const bool has_folder = dwarf_getsrcdirs(table, &folders, &folder_count) == 0 && folders[0] != nullptr;
  for (size_t at = 0; at < count; ++at) {
    const char* name = dwarf_filesrc(table, at, nullptr, nullptr);
    if (name == nullptr) continue;
    files.prove(name);
    if (has_folder) files.prove(fs::path(folders[0]) / name);
  }
}

void prove_files_of(const std::string& module, const std::set<uint64_t>& addresses, int64_t end_ns, Unproven& files) {
  const auto file = symbols::ElfFile::open(module);
  // No archive can set this time, so a program that came with the reports proves nothing.
  if (!file || file->status().st_ctim.tv_sec * kSecond + file->status().st_ctim.tv_nsec > end_ns) return;
  symbols::PathPool paths;
  symbols::Binary binary(symbols::program_in(*file), "", paths);
  std::set<const void*> seen;
  for (const uint64_t address : addresses) {
    std::optional<Dwarf_Die> function = binary.debug_info().function_at(address);
    Dwarf_Die unit;
    if (function && dwarf_diecu(&*function, &unit, nullptr, nullptr) != nullptr && seen.insert(unit.addr).second) {
      prove_files_of(unit, files);
    }
    if (files.empty()) return;
  }
}

}  // namespace

std::set<std::string> take_foreign_files(std::set<std::string>& files, const Profile& profile,
                                         const std::vector<std::string>& trusted_folders) {
  Unproven unproven(files);
  for (const std::string& folder : trusted_folders) unproven.prove_all_in(folder);
  std::map<std::string, std::set<uint64_t>> addresses;
  for (const Function& function : profile.functions) {
    if (function.address && !function.file.empty()) addresses[function.module].insert(*function.address);
  }
  if (!ran_here(profile)) addresses.clear();
  for (const auto& [module, in_module] : addresses) {
    if (!unproven.empty()) prove_files_of(module, in_module, profile.end_ns, unproven);
  }
  const std::set<std::string> foreign = unproven.rest();
  for (const std::string& file : foreign) files.erase(file);
  return foreign;
}

}  // namespace hperf::page
