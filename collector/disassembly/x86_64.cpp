#include <array>

#include "collector/disassembly/capstone.h"
#include "collector/disassembly/instruction.h"

namespace hperf::disassembly {
namespace {

constexpr Register kRsp = 4, kRbp = 5, kRdi = 7;

constexpr auto kX86Registers = [] {
  std::array<Register, X86_REG_ENDING> numbers{};
  numbers.fill(kNoRegister);
  const x86_reg names[][5] = {{X86_REG_RAX, X86_REG_EAX, X86_REG_AX, X86_REG_AL, X86_REG_AH},
                              {X86_REG_RCX, X86_REG_ECX, X86_REG_CX, X86_REG_CL, X86_REG_CH},
                              {X86_REG_RDX, X86_REG_EDX, X86_REG_DX, X86_REG_DL, X86_REG_DH},
                              {X86_REG_RBX, X86_REG_EBX, X86_REG_BX, X86_REG_BL, X86_REG_BH},
                              {X86_REG_RSP, X86_REG_ESP, X86_REG_SP, X86_REG_SPL, X86_REG_SPL},
                              {X86_REG_RBP, X86_REG_EBP, X86_REG_BP, X86_REG_BPL, X86_REG_BPL},
                              {X86_REG_RSI, X86_REG_ESI, X86_REG_SI, X86_REG_SIL, X86_REG_SIL},
                              {X86_REG_RDI, X86_REG_EDI, X86_REG_DI, X86_REG_DIL, X86_REG_DIL}};
  for (Register number = 0; number < 8; ++number) {
    for (const x86_reg name : names[number]) numbers[name] = number;
    for (const int r8 : {X86_REG_R8, X86_REG_R8D, X86_REG_R8W, X86_REG_R8B})
      numbers[r8 + number] = Register(8 + number);
  }
  return numbers;
}();

std::optional<Operand> x86_operand(const cs_x86_op& operand, uint64_t next_address) {
  if (operand.type == X86_OP_IMM) return Operand{kNoRegister, operand.imm};
  if (operand.type == X86_OP_REG)
    return kX86Registers[operand.reg] != kNoRegister ? std::optional(Operand{kX86Registers[operand.reg]})
                                                     : std::nullopt;
  const x86_op_mem& memory = operand.mem;
  if (operand.type != X86_OP_MEM || memory.index != X86_REG_INVALID || memory.segment != X86_REG_INVALID)
    return std::nullopt;
  if (memory.base == X86_REG_RIP) return Operand{kNoRegister, int64_t(next_address + memory.disp), true};
  return Operand{kX86Registers[memory.base], memory.disp, true};
}

// Each replacement is as long as the call, and changes only eax and the flags, which a call may change too.
std::optional<Patch> x86_patch(const cs_insn& instruction, Flow flow) {
  constexpr uint8_t kReturn = 0xc3, kCompareEax = 0x3d, kRexBeforeAddWithCarry = 0x40, kTestAl = 0xa8;
  const uint8_t* bytes = instruction.bytes;
  const uint8_t last_but_one = instruction.size - 2;
  if (flow == Flow::kJump) return Patch{0, bytes[0], kReturn};
  if (instruction.size == 5 && bytes[0] == 0xe8) return Patch{0, bytes[0], kCompareEax};
  if (instruction.size == 6 && bytes[0] == 0xff && bytes[1] == 0x15) return Patch{0, bytes[0], kRexBeforeAddWithCarry};
  if (instruction.detail->x86.operands[0].type == X86_OP_REG) return Patch{last_but_one, bytes[last_but_one], kTestAl};
  return std::nullopt;
}

Flow x86_flow(const Capstone& capstone, unsigned id) {
  if (id == X86_INS_NOP) return Flow::kPadding;
  if (id == X86_INS_CALL) return Flow::kCall;
  if (id == X86_INS_JMP) return Flow::kJump;
  if (id == X86_INS_RET) return Flow::kReturn;
  if (id == X86_INS_UD2 || id == X86_INS_HLT || id == X86_INS_INT3) return Flow::kStop;
  return capstone.is_in_group(CS_GRP_JUMP) ? Flow::kBranch : Flow::kGoesOn;
}

// Those that can carry a function's address, or move the stack pointer. False for any other.
bool add_x86_moves(const cs_insn& instruction, uint64_t next_address, std::vector<Move>& moves) {
  const cs_x86& x86 = instruction.detail->x86;
  const std::optional<Operand> first = x86.op_count > 0 ? x86_operand(x86.operands[0], next_address) : std::nullopt;
  std::optional<Operand> second = x86.op_count > 1 ? x86_operand(x86.operands[1], next_address) : std::nullopt;
  const Operand top{kRsp, 0, true};
  if (instruction.id == X86_INS_PUSH) moves = {{{kRsp, -8, true}, first}, {{kRsp}, Operand{kRsp, -8}}};
  if (instruction.id == X86_INS_POP && first) moves = {{*first, top}, {{kRsp}, Operand{kRsp, 8}}};
  if (instruction.id == X86_INS_LEAVE) moves = {{{kRsp}, Operand{kRbp, 8}}, {{kRbp}, std::nullopt}};
  if (!moves.empty() || !first || !second) return !moves.empty();

  const bool is_whole = x86.operands[0].size == 8, is_number = x86.operands[1].type == X86_OP_IMM;
  const bool is_move = instruction.id == X86_INS_MOV || instruction.id == X86_INS_MOVABS;
  // In a program that is not position-independent, an address fits in half a register.
  const bool takes_half = x86.operands[0].size == 4 && !first->is_memory && !second->is_memory;
  if (instruction.id == X86_INS_LEA && is_whole) {
    second->is_memory = false;
  } else if ((instruction.id == X86_INS_ADD || instruction.id == X86_INS_SUB) && is_whole && is_number &&
             !first->is_memory) {
    second = {first->base, instruction.id == X86_INS_ADD ? second->offset : -second->offset};
  } else if (!is_move || !(is_whole || takes_half)) {
    return false;
  }
  moves = {{*first, second}};
  return true;
}

Instruction read_x86(Capstone& capstone, const cs_insn& read) {
  const cs_x86& x86 = read.detail->x86;
  const uint64_t next_address = read.address + read.size;
  Instruction instruction{read.address, x86_flow(capstone, read.id)};
  if (instruction.flow == Flow::kCall || instruction.flow == Flow::kJump)
    instruction.patch = x86_patch(read, instruction.flow);
  if (instruction.flow != Flow::kGoesOn) {
    if (x86.op_count > 0) instruction.destination = x86_operand(x86.operands[0], next_address);
    return instruction;
  }
  if (const x86_op_mem& entry = x86.operands[1].mem; read.id == X86_INS_MOVSXD && x86.operands[1].type == X86_OP_MEM &&
                                                     entry.scale == 4 && kX86Registers[entry.base] != kNoRegister)
    instruction.table = Operand{kX86Registers[entry.base], entry.disp};
  if (add_x86_moves(read, next_address, instruction.moves)) return instruction;
  if (x86.op_count > 0 && x86.operands[0].type == X86_OP_MEM && read.id != X86_INS_CMP && read.id != X86_INS_TEST) {
    const std::optional<Operand> target = x86_operand(x86.operands[0], next_address);
    for (int offset = 0; target && offset < x86.operands[0].size; offset += 8)
      instruction.moves.push_back({{target->base, target->offset + offset, true}});
  }
  for (const uint16_t written : capstone.written_registers()) {
    if (kX86Registers[written] != kNoRegister) instruction.moves.push_back({{kX86Registers[written]}});
  }
  return instruction;
}

}  // namespace

Disassembly disassemble_x86_64(std::string_view code, uint64_t address) {
  constexpr uint32_t kKeptByCallees = 1U << 3 | 1U << kRsp | 1U << kRbp | 0xf000;  // rbx, and r12 to r15
  static Capstone capstone(CS_ARCH_X86, CS_MODE_64);
  Disassembly result{{kRsp, kRdi, kKeptByCallees}};
  while (!code.empty()) {
    const cs_insn* instruction = capstone.next(code, address);
    if (instruction == nullptr) return {};
    result.instructions.push_back(read_x86(capstone, *instruction));
  }
  return result;
}

}  // namespace hperf::disassembly
