// Usage: name_instructions MODULE [BUILD_ID] < ADDRESSES
// Names hexadecimal addresses of a file as if they had been sampled, and prints the frames of each as a line of JSON.
// The vDSO has no file, and so takes a build id.
#include <chrono>
#include <iostream>
#include <nlohmann/json.hpp>

#include "collector/symbols/elf_file.h"
#include "collector/symbols/symbolizer.h"

namespace hperf::symbols {
namespace {

LoadedModule module_at(const std::string& path, const std::string& hex_id) {
  const std::unique_ptr<ElfFile> file = ElfFile::open(path);
  LoadedModule module = file ? program_in(*file) : LoadedModule();
  module.id = 1;
  module.path = path;
  module.is_program = path.find(".so") == std::string::npos;
  for (size_t at = 0; at < hex_id.size(); at += 2)
    module.build_id += char(std::stoi(hex_id.substr(at, 2), nullptr, 16));
  return module;
}

void print_names(const LoadedModule& module) {
  SymbolRequest request;
  for (uint64_t address = 0; std::cin >> std::hex >> address;) {
    request.returns.push_back(format::code_address(module.id, address + 1));
  }
  const auto start = std::chrono::steady_clock::now();
  const Symbols symbols = symbolize({module}, "", request);
  std::cerr << std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count() << " ms\n";
  for (const std::string& note : symbols.notes) std::cerr << note << '\n';
  for (const std::vector<SourceFrame>& frames : symbols.of_return) {
    nlohmann::json stack;
    for (const SourceFrame& frame : frames) {
      const NamedFunction& function = symbols.functions[frame.function];
      stack.push_back({{"id", frame.function},
                       {"name", function.name},
                       {"signature", function.signature},
                       {"system", function.system},
                       {"defined", function.definition.line},
                       {"line", frame.line.line}});
    }
    std::cout << stack << '\n';
  }
}

}  // namespace
}  // namespace hperf::symbols

int main(int argc, char** argv) try {
  if (argc < 2) return 2;
  hperf::symbols::print_names(hperf::symbols::module_at(argv[1], argc > 2 ? argv[2] : ""));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
