#include "collector/symbols/symbolizer.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>

#include "collector/support/shared_work.h"
#include "collector/symbols/binary_notes.h"
#include "collector/symbols/open_binaries.h"
#include "collector/symbols/source_names.h"

namespace hperf::symbols {
namespace {

// Fewer names than this are demangled sooner than a thread starts.
constexpr size_t kNamesWorthAThread = 64;

struct Place {
  Binary* binary;    // null outside any module
  uint64_t address;  // in the file
};

// A function before it is named, and before it is merged with its other copies.
struct Draft {
  Binary* binary;
  const Symbol* symbol;  // null for an inlined function, a stub, or code that was stripped
  NamedFunction function;
  bool instrumented = false;
};

class Symbolizer {
 public:
  Symbolizer(const std::vector<LoadedModule>& modules, const std::string& proc_folder, OpenBinaries& binaries)
      : proc_folder_(proc_folder), binaries_(binaries) {
    symbols_.paths = binaries.paths();
    for (const LoadedModule& module : modules) modules_.emplace(module.id, Loading{&module});
  }

  Symbols run(const SymbolRequest& request) && {
    for (const format::CodeAddress entry : request.entries) symbols_.of_entry.push_back(draft_entry(entry));
    const std::vector<Place> calls = draft_frames(request.returns);
    for (const format::CodeAddress variable : request.variables)
      symbols_.of_variable.push_back(name_variable(variable));

    // libdw is not thread-safe, so one thread reads the sources while another demangles.
    std::vector<std::string_view> mangled;
    mangled.reserve(drafts_.size());
    for (const Draft& draft : drafts_) mangled.push_back(symbol_to_demangle(draft));
    std::vector<FunctionName> names(mangled.size());
    SharedWork demangling(mangled.size(), mangled.size() >= kNamesWorthAThread,
                          [&](size_t i) { names[i] = demangle(mangled[i]); });
    if (request.with_sources) {
      const auto work = double(calls.size() + drafts_.size());
      double done = 0;
      const std::function<void()> step = [&] { request.show_progress(std::min(1.0, ++done / work)); };
      find_positions(calls, symbols_.of_return, step);
      find_definitions(step);
    }
    demangling.finish();
    for (size_t i = 0; i < drafts_.size(); ++i) {
      finish(drafts_[i], i < names.size() ? std::move(names[i]) : demangle(symbol_to_demangle(drafts_[i])));
    }

    write_notes();
    merge_drafts();
    return std::move(symbols_);
  }

 private:
  struct Loading {
    const LoadedModule* module;
    Binary* binary = nullptr;
  };

  Binary& open(Loading& loading) {
    if (loading.binary == nullptr) loading.binary = &binaries_.open(*loading.module, proc_folder_);
    return *loading.binary;
  }

  Place place_of(format::CodeAddress code) {
    const auto loading = modules_.find(format::module_of(code));
    if (loading == modules_.end()) return {nullptr, format::address_of(code)};
    return {&open(loading->second), format::address_of(code) - loading->second.module->bias};
  }

  FunctionId add_draft(Binary* binary, const Symbol* symbol, std::optional<uint64_t> address, FunctionName name = {}) {
    NamedFunction function{std::move(name)};
    function.address = address;
    if (binary != nullptr) {
      function.module = *symbols_.paths->insert(binary->path()).first;
      function.origin = binary->origin();
    }
    drafts_.push_back({binary, symbol, std::move(function)});
    return drafts_.size() - 1;
  }

  FunctionId draft_symbol(Binary& binary, const Symbol& symbol) {
    const auto [known, is_new] = drafts_by_symbol_.try_emplace(&symbol, drafts_.size());
    if (is_new) add_draft(&binary, survivor_of_folding(binary, symbol), symbol.address);
    return known->second;
  }

  // Where not even the unwind table has the code's start, it is named after `shown_address`.
  FunctionId draft_at(Place place, uint64_t shown_address) {
    const Code code = place.binary != nullptr ? place.binary->code_at(place.address) : Code{};
    if (code.symbol != nullptr) return draft_symbol(*place.binary, *code.symbol);
    const uint64_t start = code.start.value_or(shown_address);
    const auto [known, is_new] = drafts_by_address_.try_emplace({place.binary, start}, drafts_.size());
    if (is_new) add_draft(place.binary, nullptr, start, name_without_symbol(place.binary, start, code.stub));
    return known->second;
  }

  // A hook gets a stub's address for a function of another module in a non-PIE program, and for gcc's target clones.
  FunctionId draft_entry(format::CodeAddress entry) {
    const Place place = place_of(entry);
    const Stub* stub = place.binary != nullptr ? place.binary->code_at(place.address).stub : nullptr;
    const std::optional<FunctionId> behind = stub != nullptr ? draft_behind(*place.binary, *stub) : std::nullopt;
    const FunctionId function = behind ? *behind : draft_at(place, place.address);
    drafts_[function].instrumented = true;
    return function;
  }

  std::optional<FunctionId> draft_behind(Binary& owner, const Stub& stub) {
    if (stub.symbol == nullptr) {
      const Symbol* symbol = owner.indirect_function(stub.resolver);
      if (symbol == nullptr) return std::nullopt;
      return draft_symbol(owner, *owner.table().implementation(*symbol));
    }
    for (auto& [id, loading] : modules_) {
      Binary& binary = open(loading);
      if (const Symbol* symbol = binary.exported(stub.symbol)) {
        return draft_symbol(binary, *binary.table().implementation(*symbol));
      }
    }
    return std::nullopt;
  }

  // Gives each address its outermost frame. A return address lies past the instruction that it stands for.
  std::vector<Place> draft_frames(const std::vector<format::CodeAddress>& addresses) {
    std::vector<Place> places;
    for (const format::CodeAddress address : addresses) {
      const Place given = place_of(address);
      places.push_back({given.binary, given.address - 1});
      symbols_.of_return.push_back({{draft_at(places.back(), given.address), {}, false}});
    }
    return places;
  }

  std::string name_variable(format::CodeAddress address) {
    const Place place = place_of(address);
    const Symbol* symbol = place.binary != nullptr ? place.binary->variable_at(place.address) : nullptr;
    if (symbol == nullptr) return name_without_symbol(place.binary, place.address, nullptr).name;
    const std::string_view name = symbol->name;
    return demangle(name.substr(0, name.find_first_of(".@", 1))).name;  // C numbers a function's static variables
  }

  FunctionId draft_inlined(Place place, const Dwarf_Die& entry) {
    const auto [known, is_new] = drafts_by_entry_.try_emplace(entry.addr);
    if (!is_new) return known->second;
    Binary& binary = *place.binary;
    const std::optional<uint64_t> copy = binary.debug_info().out_of_line_copy(entry);
    const Symbol* symbol = copy ? binary.table().at(*copy) : nullptr;
    if (symbol != nullptr && binary.table().folded_with(*symbol).empty()) {
      return known->second = draft_symbol(binary, *symbol);
    }
    known->second = add_draft(&binary, nullptr, std::nullopt, inlined_name(binary, entry, place.address));
    drafts_.back().function.definition = binary.debug_info().definition_of(entry);
    return known->second;
  }

  void find_positions(const std::vector<Place>& places, std::vector<std::vector<SourceFrame>>& stacks,
                      const std::function<void()>& step) {
    for (size_t i = 0; i < places.size(); ++i) {
      step();
      if (places[i].binary == nullptr) continue;
      const CodePosition position = places[i].binary->debug_info().position_at(places[i].address);
      std::vector<SourceFrame>& frames = stacks[i];
      frames.back().line = position.line;
      for (const InlinedCall& call : position.inlined) {
        frames.insert(frames.end() - 1, {draft_inlined(places[i], call.function), call.line, true});
      }
    }
  }

  void find_definitions(const std::function<void()>& step) {
    for (Draft& draft : drafts_) {
      step();
      if (draft.binary == nullptr || !draft.function.address) continue;
      draft.function.definition = draft.binary->debug_info().definition_at(*draft.function.address);
    }
  }

  static std::string_view symbol_to_demangle(const Draft& draft) {
    return draft.symbol != nullptr ? draft.binary->table().original_name(*draft.symbol) : "";
  }

  static void finish(Draft& draft, FunctionName demangled) {
    NamedFunction& function = draft.function;
    if (draft.symbol != nullptr) {
      static_cast<FunctionName&>(function) = source_name(*draft.binary, *draft.symbol).value_or(std::move(demangled));
      // Without a line, it is by their address that the parts and clones of a function are known to be one.
      if (function.definition.line == 0) function.address = draft.binary->table().original(*draft.symbol)->address;
    }
    const bool is_rust = draft.symbol != nullptr && is_rust_symbol(draft.symbol->name);
    function.system =
        function.origin != Origin::kUser || is_system_code(function.name, function.definition.file, is_rust);
  }

  // By the rule of docs/report-format.md for when two functions are the same.
  void merge_drafts() {
    using Identity = std::tuple<uint64_t, const char*, const char*, size_t, std::string_view>;
    std::map<Identity, FunctionId> known;
    std::vector<FunctionId> merged;
    symbols_.functions.reserve(drafts_.size());  // so that the keys' signatures stay where they are
    for (Draft& draft : drafts_) {
      NamedFunction& function = symbols_.functions.emplace_back(std::move(draft.function));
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

  void write_notes() {
    std::unordered_map<const Binary*, std::vector<SeenFunction>> seen;
    for (const Draft& draft : drafts_) {
      seen[draft.binary].push_back({draft.symbol, draft.function.name, draft.function.system, draft.instrumented});
    }
    for (const auto& [id, loading] : modules_) {
      if (loading.binary == nullptr) continue;
      if (const auto functions = seen.extract(loading.binary))
        add_notes(*loading.binary, functions.mapped(), symbols_.notes);
    }
  }

  const std::string& proc_folder_;
  OpenBinaries& binaries_;
  Symbols symbols_;
  std::map<uint32_t, Loading> modules_;
  std::vector<Draft> drafts_;
  std::unordered_map<const Symbol*, FunctionId> drafts_by_symbol_;
  std::map<std::pair<Binary*, uint64_t>, FunctionId> drafts_by_address_;
  std::unordered_map<const void*, FunctionId> drafts_by_entry_;  // by Dwarf_Die::addr
};

}  // namespace

Symbols symbolize(const std::vector<LoadedModule>& modules, const std::string& proc_folder,
                  const SymbolRequest& request) {
  OpenBinaries own;
  OpenBinaries& binaries = request.binaries != nullptr ? *request.binaries : own;
  binaries.close_if_many();
  return Symbolizer(modules, proc_folder, binaries).run(request);
}

std::set<std::string> compiled_files_of(const std::string& path) {
  const std::unique_ptr<ElfFile> file = ElfFile::open(path);
  PathPool paths;
  return file ? Binary(program_in(*file), "", paths).debug_info().compiled_files() : std::set<std::string>();
}

}  // namespace hperf::symbols
