#include "collector/collect/select.h"

#include "collector/collect/collect.h"
#include "collector/symbols/binary.h"
#include "collector/symbols/filter.h"

namespace hperf::collect {

std::vector<uint64_t> filter_module(const std::filesystem::path& recording, uint32_t module_id) {
  capture::RecordingReader file(recording);
  const symbols::LoadedModule module = capture::read_module(file, module_id);
  file.forget_visits();
  const symbols::Filter filter{symbols::parse_patterns(file.text(file.header().include_patterns)),
                               symbols::parse_patterns(file.text(file.header().exclude_patterns))};
  const std::optional<capture::LiveProcess> process = owner_of(file);
  const std::string proc_folder = process ? process->folder() : "";

  symbols::PathPool paths;
  symbols::Binary binary(module, proc_folder, paths);
  if (!binary.found()) throw InputError("cannot read the symbols of " + module.path);
  symbols::SymbolRequest request{.with_sources = filter.needs_sources()};
  for (const uint64_t address : binary.entry_points()) {
    request.entries.push_back(format::code_address(module_id, format::address_of(address + module.bias)));
  }
  const symbols::Symbols symbols = symbols::symbolize(capture::read_modules(file), proc_folder, request);

  symbols::NamedFunction without_symbol;
  without_symbol.module = binary.path();
  const bool excluded_by_default = filter.excludes(without_symbol);
  std::vector<uint64_t> words{excluded_by_default ? 1U : 0U};
  for (size_t i = 0; i < request.entries.size(); ++i) {
    if (filter.excludes(symbols.functions[symbols.of_entry[i]]) == excluded_by_default) continue;
    words.push_back(format::address_of(request.entries[i]));
  }
  return words;
}

}  // namespace hperf::collect
