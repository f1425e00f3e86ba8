#include "collector/symbols/binary.h"

#include <algorithm>

#include "collector/symbols/debug_files.h"
#include "collector/symbols/suffixes.h"

namespace hperf::symbols {
namespace {

bool calls_the_hooks(const std::vector<Symbol>& symbols) {
  return std::any_of(symbols.begin(), symbols.end(), [](const Symbol& symbol) {
    return symbol.imported && std::string_view(symbol.name) == "__cyg_profile_func_enter";
  });
}

// The kernel calls every memfd deleted.
std::string shown_path(const std::string& path) {
  return is_memfd(path) ? path.substr(0, path.rfind(" (deleted)")) : path;
}

// Many kernels export only a jump to the code of `clock_gettime` and its kin.
std::vector<Symbol> behind_jumps(const ElfFile& file) {
  std::vector<Symbol> targets;
  for (Symbol symbol : file.functions(ElfFile::Table::kDynamic)) {
    symbol.address = jump_target(file, symbol).value_or(0);
    targets.push_back(symbol);
  }
  return targets;
}

}  // namespace

Binary::Binary(const LoadedModule& module, const std::string& proc_folder, PathPool& paths)
    : path_(shown_path(module.path)),
      origin_(module.is_program ? Origin::kUser : origin_of_library(path_)),
      paths_(paths) {
  if (origin_ == Origin::kAgent) return;  // its frames are never shown
  file_ = open_loaded_file(module, proc_folder);
  if (file_) unwind_table_ = UnwindTable(*file_);
  if (!file_ || !file_->has_dwarf()) {
    DebugFile found = find_debug_file(path_, module.build_id, file_.get());
    debug_file_ = std::move(found.file);
    debug_file_problem_ = std::move(found.problem);
  }
  read_symbols();
}

void Binary::read_symbols() {
  std::vector<Symbol> symbols;
  if (debug_file_) symbols = debug_file_->functions(ElfFile::Table::kFull);
  if (file_ && symbols.empty()) symbols = file_->functions(ElfFile::Table::kFull);
  const bool stripped = symbols.empty();
  if (file_ && stripped) {
    DebugFile found = unpack_mini_debug_info(*file_);
    mini_debug_info_ = std::move(found.file);
    if (mini_debug_info_) symbols = mini_debug_info_->functions(ElfFile::Table::kFull);
    if (debug_file_problem_.empty()) debug_file_problem_ = std::move(found.problem);
  }
  is_stripped_ = symbols.empty();
  if (file_ && (stripped || origin_ == Origin::kSystem)) {
    const std::vector<Symbol> dynamic = file_->functions(ElfFile::Table::kDynamic);
    if (origin_ == Origin::kSystem && calls_the_hooks(dynamic)) origin_ = Origin::kUser;
    if (stripped) symbols.insert(symbols.end(), dynamic.begin(), dynamic.end());
  }
  std::erase_if(symbols, [](const Symbol& symbol) { return symbol.imported; });
  table_ = SymbolTable(std::move(symbols));
}

const Symbol* Binary::variable_at(uint64_t address) {
  if (!variables_) {
    std::vector<Symbol> symbols;
    if (debug_file_) symbols = debug_file_->variables(ElfFile::Table::kFull);
    if (file_ && symbols.empty()) symbols = file_->variables(ElfFile::Table::kFull);
    if (file_ && symbols.empty()) symbols = file_->variables(ElfFile::Table::kDynamic);
    variables_.emplace(std::move(symbols));
  }
  return variables_->at(address);
}

std::string_view Binary::file_name() const { return std::string_view(path_).substr(path_.rfind('/') + 1); }

const std::vector<Stub>& Binary::stubs() {
  if (!stubs_) stubs_ = file_ ? read_stubs(*file_) : std::vector<Stub>();
  return *stubs_;
}

// `memcpy` for `__memcpy_avx_unaligned_erms`.
const Symbol* Binary::routine_for(const Symbol& symbol) const {
  if (origin_ != Origin::kRuntime || symbol.binding != Binding::kLocal) return &symbol;
  const std::string_view name = without_processor(symbol.name);
  if (name.empty()) return &symbol;
  const Symbol* routine = table_.named(name);
  if (routine == nullptr) routine = table_.named("__" + std::string(name));
  return routine != nullptr ? routine : &symbol;
}

// The exported function that leads straight to code which has no symbol of its own.
const Symbol* Binary::unlisted_function(uint64_t start) {
  if (origin_ != Origin::kRuntime) return nullptr;
  if (!unlisted_)
    unlisted_.emplace(is_vdso(file_name()) ? behind_jumps(*file_) : resolve_indirect_functions(*file_, path_));
  const Symbol* symbol = unlisted_->at(start);
  return symbol != nullptr && symbol->address == start ? table_.named(symbol->name) : nullptr;
}

Code Binary::code_at(uint64_t address) {
  if (const Symbol* symbol = table_.at(address)) return {symbol->address, routine_for(*symbol), nullptr};

  const auto after =
      std::partition_point(stubs().begin(), stubs().end(), [&](const Stub& stub) { return stub.start <= address; });
  if (after != stubs().begin() && address < after[-1].end) return {after[-1].start, nullptr, &after[-1]};

  const std::optional<uint64_t> start = unwind_table_.start_of(address);
  if (!start) return {};
  const Symbol* symbol = table_.at(*start);  // one from assembly may have no size
  return {start, symbol != nullptr && symbol->size == 0 ? symbol : unlisted_function(*start), nullptr};
}

std::vector<uint64_t> Binary::entry_points() {
  std::vector<uint64_t> starts;
  for (const Symbol& symbol : table_.all()) starts.push_back(symbol.address);
  for (const Stub& stub : stubs()) starts.push_back(stub.start);
  for (size_t index = 0; index < unwind_table_.size(); ++index) starts.push_back(unwind_table_.start(index));
  std::sort(starts.begin(), starts.end());
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
  return starts;
}

const Symbol* Binary::exported(std::string_view name) {
  if (!exports_) exports_.emplace(file_ ? file_->functions(ElfFile::Table::kDynamic) : std::vector<Symbol>());
  const Symbol* symbol = exports_->named(name);
  if (symbol == nullptr) return nullptr;
  return symbol->indirect ? indirect_function(symbol->address) : table_.at(symbol->address);
}

const Symbol* Binary::indirect_function(uint64_t resolver) const {
  const Symbol* end = table_.all().data() + table_.all().size();
  for (const Symbol* symbol = table_.at(resolver); symbol && symbol != end && symbol->address == resolver; ++symbol) {
    if (symbol->indirect) return symbol;
  }
  return nullptr;
}

DebugInfo& Binary::debug_info() {
  if (debug_info_) return *debug_info_;
  if (origin_ == Origin::kUser && file_ && file_->has_dwarf()) {
    dwarf_.emplace(*file_, path_);
  } else if (origin_ == Origin::kUser && debug_file_ && debug_file_->has_dwarf()) {
    dwarf_.emplace(*debug_file_, debug_file_->path());
  }
  return debug_info_.emplace(dwarf_ ? dwarf_->handle() : nullptr, paths_);
}

std::string Binary::debug_problem() const {
  if (!dwarf_) return debug_file_problem_;
  return dwarf_->problem().empty() ? debug_info_->problem() : dwarf_->problem();
}

}  // namespace hperf::symbols
