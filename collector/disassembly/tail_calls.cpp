#include "collector/disassembly/tail_calls.h"

#include "collector/disassembly/instruction.h"

namespace hperf::disassembly {

std::vector<std::string_view> find_tail_calls(symbols::Binary& binary, const symbols::Symbol& function) {
  const symbols::ElfFile& file = *binary.file();
  const std::string_view bytes = file.bytes_from(function.address).substr(0, function.size);
  const Disassembly body = file.machine() == EM_X86_64 ? disassemble_x86_64(bytes, function.address)
                                                       : disassemble_aarch64(bytes, function.address, std::nullopt);
  if (body.instructions.empty()) return {""};
  std::vector<std::string_view> callees;
  for (const Instruction& instruction : body.instructions) {
    const std::optional<Operand>& to = instruction.destination;
    if ((instruction.flow != Flow::kJump && instruction.flow != Flow::kBranch) || !to || to->base != kNoRegister)
      continue;
    const symbols::Code code = to->is_memory ? symbols::Code{} : binary.code_at(to->offset);
    if (code.symbol != nullptr && binary.table().original(*code.symbol) == binary.table().original(function)) continue;
    const char* name = code.symbol != nullptr ? code.symbol->name : code.stub != nullptr ? code.stub->symbol : nullptr;
    callees.emplace_back(name != nullptr ? name : "");
  }
  return callees;
}

}  // namespace hperf::disassembly
