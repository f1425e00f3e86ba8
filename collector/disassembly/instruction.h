// What the search for hook calls needs to know of an instruction, on any architecture.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hperf::disassembly {

// A general register, by a number below kRegisters.
using Register = int8_t;
inline constexpr Register kNoRegister = -1;
inline constexpr int kRegisters = 32;

// A register plus a number, either of which may be missing; or the word in memory at that address.
struct Operand {
  Register base = kNoRegister;
  int64_t offset = 0;
  bool is_memory = false;
};

// With no source, the target gets a value that does not matter here.
struct Move {
  Operand target;
  std::optional<Operand> source;
};

enum class Flow : uint8_t { kGoesOn, kPadding, kBranch, kJump, kCall, kReturn, kStop };

// One store switches a call or a jump off.
struct Patch {
  uint8_t offset;
  uint32_t before;
  uint32_t after;
};

struct Instruction {
  uint64_t address = 0;
  Flow flow = Flow::kGoesOn;
  std::optional<Operand> destination;  // of a branch, a jump or a call
  std::vector<Move> moves;             // in order
  std::optional<Patch> patch;
  std::optional<Operand> table;  // the address of the jump table that it may be reading, whose entries are offsets
};

struct Convention {
  Register stack_pointer;
  Register first_argument;
  uint32_t kept_by_callees;  // a bit for each register
};

struct Disassembly {
  Convention convention;
  std::vector<Instruction> instructions;  // None if any could not be read.
};

// The file that is loaded for the first disassembly.
std::string capstone_library();

// Of one machine function. Both throw InputError if Capstone cannot be loaded.
Disassembly disassemble_x86_64(std::string_view code, uint64_t address);
// A jump is switched off by leading it to the `ret` at this address.
Disassembly disassemble_aarch64(std::string_view code, uint64_t address, std::optional<uint64_t> plain_return);

}  // namespace hperf::disassembly
