#include <cstring>

#include "collector/disassembly/capstone.h"
#include "collector/disassembly/instruction.h"

namespace hperf::disassembly {
namespace {

constexpr Register kSp = 31;

Register arm_register(unsigned name) {
  if (name >= ARM64_REG_X0 && name <= ARM64_REG_X28) return Register(name - ARM64_REG_X0);
  if (name >= ARM64_REG_W0 && name <= ARM64_REG_W30) return Register(name - ARM64_REG_W0);
  if (name == ARM64_REG_X29 || name == ARM64_REG_X30) return name == ARM64_REG_X29 ? 29 : 30;
  return name == ARM64_REG_SP ? kSp : kNoRegister;
}

bool is_whole_register(const cs_arm64_op& operand) {
  return operand.type == ARM64_OP_REG && arm_register(operand.reg) != kNoRegister &&
         (operand.reg < ARM64_REG_W0 || operand.reg > ARM64_REG_W30);
}

Flow arm_flow(const cs_insn& instruction) {
  const arm64_cc condition = instruction.detail->arm64.cc;
  switch (instruction.id) {
    case ARM64_INS_NOP: return Flow::kPadding;
    case ARM64_INS_BL:
    case ARM64_INS_BLR: return Flow::kCall;
    case ARM64_INS_B: return condition == ARM64_CC_INVALID || condition == ARM64_CC_AL ? Flow::kJump : Flow::kBranch;
    case ARM64_INS_BR: return Flow::kJump;
    case ARM64_INS_CBZ:
    case ARM64_INS_CBNZ:
    case ARM64_INS_TBZ:
    case ARM64_INS_TBNZ: return Flow::kBranch;
    case ARM64_INS_RET: return Flow::kReturn;
    case ARM64_INS_BRK: return Flow::kStop;
    default: return Flow::kGoesOn;
  }
}

// Only B, BL and NOP may take each other's place while other threads run them.
std::optional<Patch> arm_patch(const cs_insn& instruction, Flow flow, std::optional<uint64_t> plain_return) {
  constexpr uint32_t kNop = 0xd503201f, kBranch = 0x14000000;
  constexpr int64_t kReach = int64_t{1} << 27;
  uint32_t word = 0;
  std::memcpy(&word, instruction.bytes, sizeof word);
  if (instruction.id == ARM64_INS_BL) return Patch{0, word, kNop};
  const auto distance = int64_t(plain_return.value_or(0) - instruction.address);
  if (instruction.id != ARM64_INS_B || flow != Flow::kJump || !plain_return || distance < -kReach || distance >= kReach)
    return std::nullopt;
  return Patch{0, word, kBranch | (uint32_t(distance / 4) & 0x3ffffff)};
}

// Of one or two registers.
void add_arm_transfer(const cs_insn& instruction, bool is_store, std::vector<Move>& moves) {
  const cs_arm64& arm = instruction.detail->arm64;
  const int count = instruction.id == ARM64_INS_STP || instruction.id == ARM64_INS_LDP ? 2 : 1;
  const cs_arm64_op& memory = arm.operands[count];
  const bool is_plain = memory.type == ARM64_OP_MEM && memory.mem.index == ARM64_REG_INVALID;
  const Register base = is_plain ? arm_register(memory.mem.base) : kNoRegister;
  for (int at = 0; at < count; ++at) {
    const Operand word{base, memory.mem.disp + 8 * at, true}, own{arm_register(arm.operands[at].reg)};
    const bool is_known = is_plain && is_whole_register(arm.operands[at]);
    if (is_store && is_plain) moves.push_back({word, is_known ? std::optional(own) : std::nullopt});
    if (!is_store && own.base != kNoRegister)
      moves.push_back({own, is_known && (own.base != base || at + 1 == count) ? std::optional(word) : std::nullopt});
  }
  if (is_plain && arm.writeback)
    moves.push_back({{base}, Operand{base, arm.op_count > count + 1 ? arm.operands[count + 1].imm : memory.mem.disp}});
}

// Those that can carry a function's address, or move the stack pointer. False for any other.
bool add_arm_moves(const cs_insn& instruction, std::vector<Move>& moves) {
  const cs_arm64& arm = instruction.detail->arm64;
  const cs_arm64_op* operands = arm.operands;
  const unsigned id = instruction.id;
  const bool is_store = id == ARM64_INS_STR || id == ARM64_INS_STUR || id == ARM64_INS_STP;
  if (is_store || id == ARM64_INS_LDR || id == ARM64_INS_LDUR || id == ARM64_INS_LDP) {
    add_arm_transfer(instruction, is_store, moves);
    return true;
  }
  if (arm.op_count < 2 || !is_whole_register(operands[0])) return false;
  const Operand target{arm_register(operands[0].reg)};
  if (id == ARM64_INS_ADRP || id == ARM64_INS_ADR) moves = {{target, Operand{kNoRegister, operands[1].imm}}};
  if (id == ARM64_INS_MOV && is_whole_register(operands[1])) moves = {{target, Operand{arm_register(operands[1].reg)}}};
  if ((id == ARM64_INS_ADD || id == ARM64_INS_SUB) && arm.op_count == 3 && is_whole_register(operands[1]) &&
      operands[2].type == ARM64_OP_IMM) {
    const int64_t number = operands[2].imm << operands[2].shift.value;
    moves = {{target, Operand{arm_register(operands[1].reg), id == ARM64_INS_ADD ? number : -number}}};
  }
  return !moves.empty();
}

Instruction read_arm(const cs_insn& read, std::optional<uint64_t> plain_return) {
  const cs_arm64& arm = read.detail->arm64;
  Instruction instruction{read.address, arm_flow(read)};
  if (instruction.flow != Flow::kGoesOn) {
    instruction.patch = arm_patch(read, instruction.flow, plain_return);
    if (arm.op_count == 0) return instruction;
    const cs_arm64_op& last = arm.operands[arm.op_count - 1];
    instruction.destination =
        last.type == ARM64_OP_IMM ? Operand{kNoRegister, last.imm} : Operand{arm_register(last.reg)};
    return instruction;
  }
  const bool only_reads = read.id == ARM64_INS_CMP || read.id == ARM64_INS_CMN || read.id == ARM64_INS_TST ||
                          read.id == ARM64_INS_CCMP || read.id == ARM64_INS_STRB || read.id == ARM64_INS_STRH;
  if (add_arm_moves(read, instruction.moves)) return instruction;
  for (int at = 0; at < arm.op_count; ++at) {
    const cs_arm64_op& operand = arm.operands[at];
    const bool is_result =
        operand.type == ARM64_OP_REG && !only_reads && (at == 0 || (operand.access & CS_AC_WRITE) != 0);
    const Register written = is_result                                       ? arm_register(operand.reg)
                             : operand.type == ARM64_OP_MEM && arm.writeback ? arm_register(operand.mem.base)
                                                                             : kNoRegister;
    if (written != kNoRegister) instruction.moves.push_back({{written}});
  }
  return instruction;
}

}  // namespace

Disassembly disassemble_aarch64(std::string_view code, uint64_t address, std::optional<uint64_t> plain_return) {
  constexpr uint32_t kKeptByCallees = 0x3ff80000 | 1U << kSp;  // x19 to x29
  static Capstone capstone(CS_ARCH_ARM64, CS_MODE_ARM);
  Disassembly result{{kSp, 0, kKeptByCallees}};
  while (code.size() >= 4) {
    if (const cs_insn* instruction = capstone.next(code, address)) {
      result.instructions.push_back(read_arm(*instruction, plain_return));
      continue;
    }
    // All instructions are one word long, and the newer ones, such as atomics, name their result in the same bits.
    result.instructions.push_back({.address = address, .moves = {{{Register(code[0] & 31)}}}});
    if (result.instructions.back().moves[0].target.base == kSp) result.instructions.back().moves.clear();
    code.remove_prefix(4);
    address += 4;
  }
  return result;
}

}  // namespace hperf::disassembly
