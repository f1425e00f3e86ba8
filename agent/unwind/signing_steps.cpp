#include "agent/unwind/signing_steps.h"

#include <algorithm>
#include <string_view>

namespace hperf::agent {
namespace {

constexpr uint8_t kNop = 0x00;
constexpr uint8_t kNegateReturnAddressState = 0x2d;

// An opcode's operands: a digit is so many bytes, 'n' a LEB128 number, and 'b' a block that starts with its length.
std::string_view operands_of(uint8_t opcode) {
  constexpr const char* kStandard[] = {"",   "4", "1", "2", "4",  "nn", "n",  "n", "n",  "nn", "",  "",
                                       "nn", "n", "n", "b", "nb", "nn", "nn", "n", "nn", "nn", "nb"};
  constexpr uint8_t kOffset = 0x80, kHighBits = 0xc0, kArgumentsSize = 0x2e;
  if (opcode < std::size(kStandard)) return kStandard[opcode];
  return (opcode & kHighBits) == kOffset || opcode == kArgumentsSize ? "n" : "";
}

size_t take_number(std::span<const uint8_t> program, size_t& at) {
  size_t number = 0;
  for (unsigned shift = 0; at < program.size() && shift < 64; shift += 7) {
    const uint8_t byte = program[at++];
    number |= size_t{byte & 0x7fU} << shift;
    if (byte < 0x80) break;
  }
  return number;
}

}  // namespace

void erase_signing_steps(std::span<uint8_t> program) {
  for (size_t at = 0; at < program.size();) {
    uint8_t& opcode = program[at++];
    if (opcode == kNegateReturnAddressState) opcode = kNop;
    for (const char operand : operands_of(opcode)) {
      const size_t number = operand == 'n' || operand == 'b' ? take_number(program, at) : operand - '0';
      if (operand != 'n') at += std::min(number, program.size());
    }
  }
}

}  // namespace hperf::agent
