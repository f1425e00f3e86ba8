#include <fmt/format.h>
#include <gelf.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "collector/doctor/checks.h"
#include "collector/support/error.h"
#include "collector/symbols/binary.h"

namespace hperf::doctor {
namespace {

constexpr char kEnterHook[] = "__cyg_profile_func_enter";

std::string locate(const std::string& name) {
  const char* search_path = std::getenv("PATH");
  if (name.find('/') != std::string::npos || std::filesystem::is_regular_file(name) || !search_path) return name;
  std::istringstream folders(search_path);
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::filesystem::path candidate = std::filesystem::path(folder) / name;
    if (access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  return name;
}

bool is_script(const std::string& path) {
  if (!std::filesystem::is_regular_file(path)) return false;
  std::ifstream file(path);
  return file.get() == '#' && file.get() == '!';
}

GElf_Ehdr header_of(const symbols::ElfFile& file) {
  GElf_Ehdr header{};
  gelf_getehdr(file.handle(), &header);
  return header;
}

// The dynamic loader that the file names, or nothing.
std::string loader_of(const symbols::ElfFile& file) {
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(file.handle(), i, &segment) != nullptr; ++i) {
    if (segment.p_type != PT_INTERP) continue;
    const Elf_Data* data = elf_getdata_rawchunk(file.handle(), segment.p_offset, segment.p_filesz, ELF_T_BYTE);
    if (data == nullptr || data->d_buf == nullptr) break;
    const auto* text = static_cast<const char*>(data->d_buf);
    return {text, strnlen(text, data->d_size)};
  }
  return {};
}

class ProgramCheck {
 public:
  ProgramCheck(const std::string& path, const symbols::ElfFile& file)
      : path_(path), file_(file), dynamic_symbols_(file.functions(symbols::ElfFile::Table::kDynamic)) {}

  Findings run() const {
    Findings findings = {preloading(), instrumentation(), debug_information()};
    if (defines("malloc")) {
      findings.push_back({Health::kLimited, "heap", "it holds its own malloc; link the allocator as a shared library"});
    }
    return findings;
  }

 private:
  bool has(std::string_view name, bool imported) const {
    return std::any_of(dynamic_symbols_.begin(), dynamic_symbols_.end(), [&](const symbols::Symbol& symbol) {
      return symbol.imported == imported && symbol.name == name;
    });
  }
  bool imports(std::string_view name) const { return has(name, true); }
  bool defines(std::string_view name) const { return has(name, false); }

  bool gains_privileges() const {
    const struct stat& status = file_.status();
    return ((status.st_mode & S_ISUID) != 0 && status.st_uid != getuid()) ||
           ((status.st_mode & S_ISGID) != 0 && status.st_gid != getgid()) ||
           (getuid() != 0 && getxattr(path_.c_str(), "security.capability", nullptr, 0) > 0);
  }

  Finding preloading() const {
    const auto refuse = [](const char* why) { return Finding{Health::kBroken, "preload", why}; };
    const GElf_Ehdr header = header_of(file_);
    const auto self = symbols::ElfFile::open("/proc/self/exe");
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || (self && header.e_machine != header_of(*self).e_machine)) {
      return refuse("it is built for another kind of processor than the agent");
    }
    if (header.e_type != ET_EXEC && header.e_type != ET_DYN) return refuse("it is not a linked program");
    const std::string loader = loader_of(file_);
    if (loader.empty() && dynamic_symbols_.empty()) return refuse("it is linked statically; link without -static");
    if (loader.empty()) return {Health::kFine, "preload", "it is a library; preload the program that uses it"};
    if (loader.find("ld-musl") != std::string::npos) return refuse("it uses musl, and the agent needs glibc");
    if (gains_privileges()) {
      return refuse("it is set-user-ID, set-group-ID or has capabilities, so LD_PRELOAD is ignored; profile a copy");
    }
    if (imports("__asan_init")) return refuse("AddressSanitizer will not start under a preload; build without it");
    return {Health::kFine, "preload", "it is linked dynamically"};
  }

  Finding instrumentation() const {
    if (imports(kEnterHook)) return {Health::kFine, "instrumented", "it calls the function hooks"};
    if (defines(kEnterHook)) {
      return {Health::kLimited, "instrumented", "it holds its own function hooks, which hide the agent's; remove them"};
    }
    return {Health::kLimited, "instrumented", "rebuild with -finstrument-functions to see its calls"};
  }

  Finding debug_information() const {
    constexpr char kSubject[] = "debug information";
    symbols::PathPool paths;
    symbols::Binary binary(symbols::program_in(file_), "", paths);
    const bool has_lines = !binary.debug_info().empty();
    if (const symbols::Symbol* main = binary.table().named("main"))
      binary.debug_info().function_at(main->address);  // opens its .dwo
    if (const std::string problem = binary.debug_problem(); !problem.empty()) {
      return {Health::kLimited, kSubject, "it cannot be read: " + problem};
    }
    if (has_lines) return {Health::kFine, kSubject, file_.has_dwarf() ? "in the file itself" : "in a separate file"};
    if (binary.is_stripped()) {
      return {Health::kLimited, kSubject, "it is stripped, so most functions show as addresses; rebuild with -g"};
    }
    return {Health::kLimited, kSubject, "functions have names but no files or lines; rebuild with -g"};
  }

  const std::string& path_;
  const symbols::ElfFile& file_;
  std::vector<symbols::Symbol> dynamic_symbols_;
};

}  // namespace

Findings check_program(const std::string& name) {
  const std::string path = locate(name);
  if (access(path.c_str(), R_OK) != 0) throw InputError(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
  if (const auto file = symbols::ElfFile::open(path)) return ProgramCheck(path, *file).run();
  if (!is_script(path)) throw InputError(path + " is not a program");
  return {{Health::kLimited, "instrumented", "it is a script; instrumented programs that it starts get reports"}};
}

}  // namespace hperf::doctor
