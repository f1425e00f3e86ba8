#include "collector/symbols/symbolizer.h"

#include <fmt/format.h>

#include <map>
#include <memory>
#include <tuple>
#include <unordered_map>

#include "collector/support/shared_work.h"
#include "collector/symbols/debug_info.h"
#include "collector/symbols/names.h"

namespace hperf {
namespace {

// Fewer names than this are demangled sooner than a thread starts.
constexpr size_t kNamesWorthAThread = 64;

struct OpenBinary {
  OpenBinary(const LoadedModule& module, const std::string& proc_folder) : binary(module, proc_folder) {}

  Binary binary;
  std::unique_ptr<DebugInfo> debug_info;
  size_t unnamed_entries = 0;
  bool needed = false;
};

struct Place {
  OpenBinary* file;  // null outside any module
  uint64_t address;  // in the file
};

// A function before it is named, and before it is merged with its other copies.
struct Draft {
  OpenBinary* file;
  const char* symbol;
  NamedFunction function;
};

bool belongs_to_system(const NamedFunction& function) {
  const std::string_view file = function.definition.file;
  return function.origin != Origin::kUser || file.starts_with("/usr/include/") || file.starts_with("/usr/lib/") ||
         file.find("/include/c++/") != std::string_view::npos || function.name == "_start" ||
         (file.empty() && (function.name.starts_with("std::") || function.name.starts_with("__gnu_cxx::")));
}

class Symbolizer {
 public:
  Symbolizer(const std::vector<LoadedModule>& modules, const std::string& proc_folder) : proc_folder_(proc_folder) {
    for (const LoadedModule& module : modules) modules_.emplace(module.id, Loading{&module});
  }

  Symbols run(const SymbolRequest& request) && {
    for (const format::CodeAddress entry : request.entries) symbols_.of_entry.push_back(draft_entry(entry));
    std::vector<Place> calls;
    for (const format::CodeAddress address : request.returns) {
      const Place after_call = place_of(address);
      calls.push_back({after_call.file, after_call.address - 1});
      symbols_.of_return.push_back({{draft_at(calls.back(), after_call.address), {}, false}});
    }

    // libdw is not thread-safe, so one thread reads the sources while another demangles.
    std::vector<const char*> mangled(drafts_.size());
    for (size_t i = 0; i < drafts_.size(); ++i) mangled[i] = drafts_[i].symbol;
    std::vector<FunctionName> names(mangled.size());
    SharedWork demangling(mangled.size(), mangled.size() >= kNamesWorthAThread, [&](size_t i) {
      if (mangled[i] != nullptr) names[i] = demangle(mangled[i]);
    });
    if (request.with_sources) find_sources(calls, request.show_progress);
    demangling.finish();
    for (size_t i = 0; i < drafts_.size(); ++i) {
      if (drafts_[i].symbol == nullptr) continue;
      static_cast<FunctionName&>(drafts_[i].function) =
          i < names.size() ? std::move(names[i]) : demangle(drafts_[i].symbol);
    }

    merge_drafts();
    explain_missing_names();
    return std::move(symbols_);
  }

 private:
  struct Loading {
    const LoadedModule* module;
    OpenBinary* file = nullptr;
  };

  OpenBinary& open(Loading& loading) {
    if (loading.file == nullptr) {
      const LoadedModule& module = *loading.module;
      const auto identity = std::tuple(module.path, module.build_id, module.inode, module.modified_ns);
      loading.file = &files_.try_emplace(identity, module, proc_folder_).first->second;
    }
    return *loading.file;
  }

  DebugInfo& debug_info(OpenBinary& file) {
    if (!file.debug_info) {
      const ElfFile* elf = file.binary.dwarf_file();
      file.debug_info = std::make_unique<DebugInfo>(elf != nullptr ? elf->handle() : nullptr, symbols_.paths);
    }
    return *file.debug_info;
  }

  Place place_of(format::CodeAddress code) {
    const auto loading = modules_.find(format::module_of(code));
    if (loading == modules_.end()) return {nullptr, format::address_of(code)};
    OpenBinary& file = open(loading->second);
    file.needed = true;
    return {&file, format::address_of(code) - loading->second.module->bias};
  }

  FunctionId add_draft(OpenBinary* file, const char* symbol, std::optional<uint64_t> address) {
    NamedFunction function;
    function.address = address;
    if (file != nullptr) {
      function.module = *symbols_.paths.insert(file->binary.path()).first;
      function.origin = file->binary.origin();
    }
    drafts_.push_back({file, symbol, std::move(function)});
    return drafts_.size() - 1;
  }

  // Code without a symbol is named after `shown_address`.
  FunctionId draft_at(Place place, uint64_t shown_address) {
    const Symbol* symbol = place.file != nullptr ? place.file->binary.function_at(place.address) : nullptr;
    const uint64_t address = symbol != nullptr ? symbol->address : shown_address;
    const auto [known, is_new] = drafts_by_address_.try_emplace({place.file, address}, drafts_.size());
    if (!is_new) return known->second;
    NamedFunction& function = drafts_[add_draft(place.file, symbol ? symbol->name : nullptr, address)].function;
    if (symbol == nullptr) {
      function.signature = function.name = place.file != nullptr
                                               ? fmt::format("{}+{:#x}", place.file->binary.file_name(), address)
                                               : fmt::format("{:#x}", address);
    }
    return known->second;
  }

  FunctionId draft_entry(format::CodeAddress entry) {
    Place place = place_of(entry);
    const Symbol* symbol = place.file != nullptr ? place.file->binary.function_at(place.address) : nullptr;
    if (symbol == nullptr && place.file != nullptr) ++place.file->unnamed_entries;
    if (symbol != nullptr && symbol->imported) place = behind_stub(symbol->name).value_or(place);
    return draft_at(place, place.address);
  }

  std::optional<Place> behind_stub(std::string_view name) {
    for (auto& [id, loading] : modules_) {
      OpenBinary& file = open(loading);
      if (const Symbol* real = file.binary.exported(name.substr(0, name.find('@')))) return Place{&file, real->address};
    }
    return std::nullopt;
  }

  FunctionId draft_inlined(OpenBinary& file, const Dwarf_Die& die) {
    const auto [known, is_new] = drafts_by_die_.try_emplace(die.addr);
    if (!is_new) return known->second;
    DebugInfo& info = debug_info(file);
    if (const std::optional<uint64_t> copy = info.out_of_line_copy(die); copy && file.binary.function_at(*copy)) {
      return known->second = draft_at({&file, *copy}, *copy);
    }
    known->second = add_draft(&file, DebugInfo::linkage_name(die), std::nullopt);
    Draft& draft = drafts_.back();
    draft.function.definition = info.definition_of(die);
    if (draft.symbol == nullptr) {
      draft.function.signature = info.qualified_name(die);
      draft.function.name = symbols::short_name(draft.function.signature);
    }
    return known->second;
  }

  void find_sources(const std::vector<Place>& calls, const std::function<void(double)>& show_progress) {
    const auto work = double(calls.size() + drafts_.size());
    double done = 0;
    for (size_t i = 0; i < calls.size(); ++i) {
      show_progress(++done / work);
      if (calls[i].file == nullptr) continue;
      const CodePosition position = debug_info(*calls[i].file).position_at(calls[i].address);
      std::vector<SourceFrame>& frames = symbols_.of_return[i];
      frames.back().line = position.line;
      for (const InlinedCall& call : position.inlined) {
        frames.insert(frames.end() - 1, {draft_inlined(*calls[i].file, call.function), call.line, true});
      }
    }
    for (Draft& draft : drafts_) {
      show_progress(++done / work);
      if (draft.file == nullptr || !draft.function.address) continue;
      draft.function.definition = debug_info(*draft.file).definition_at(*draft.function.address);
    }
  }

  // By the rule of docs/report-format.md for when two functions are the same.
  void merge_drafts() {
    using Identity = std::tuple<uint64_t, const char*, const char*, size_t, std::string_view>;
    std::map<Identity, FunctionId> known;
    std::vector<FunctionId> merged;
    symbols_.functions.reserve(drafts_.size());  // so that the keys' signatures stay where they are
    for (Draft& draft : drafts_) {
      NamedFunction& function = symbols_.functions.emplace_back(std::move(draft.function));
      function.system = belongs_to_system(function);
      const SourceLine& source = function.definition;
      const Identity identity{source.line != 0 ? source.line : function.address.value_or(0), source.file.data(),
                              function.module.data(), function.signature.size(), function.signature};
      const auto [entry, is_new] = known.try_emplace(identity, symbols_.functions.size() - 1);
      if (!is_new) symbols_.functions.pop_back();
      merged.push_back(entry->second);
    }
    for (FunctionId& function : symbols_.of_entry) function = merged[function];
    for (std::vector<SourceFrame>& frames : symbols_.of_return) {
      for (SourceFrame& frame : frames) frame.function = merged[frame.function];
    }
  }

  void explain_missing_names() {
    for (const auto& [identity, file] : files_) {
      const std::string& path = file.binary.path();
      if (!file.needed || file.binary.origin() == Origin::kAgent || !path.starts_with('/')) continue;
      if (!file.binary.found()) {
        symbols_.notes.push_back(
            path + " was rebuilt, removed or made unreadable after it was loaded, so its functions show as addresses");
      } else if (file.unnamed_entries > 0) {
        symbols_.notes.push_back(
            path + " is stripped, so some functions show as addresses; keep its symbols, or its debug file beside it");
      }
    }
  }

  const std::string& proc_folder_;
  Symbols symbols_;
  std::map<uint32_t, Loading> modules_;
  std::map<std::tuple<std::string, std::string, uint64_t, int64_t>, OpenBinary> files_;
  std::vector<Draft> drafts_;
  std::map<std::pair<OpenBinary*, uint64_t>, FunctionId> drafts_by_address_;
  std::unordered_map<const void*, FunctionId> drafts_by_die_;
};

}  // namespace

Symbols symbolize(const std::vector<LoadedModule>& modules, const std::string& proc_folder,
                  const SymbolRequest& request) {
  return Symbolizer(modules, proc_folder).run(request);
}

}  // namespace hperf
