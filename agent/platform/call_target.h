// Reads a call instruction, to learn which library function it calls.
#pragma once

#include <cstdint>
#include <cstring>

namespace hperf {

template <class T>
T read_unaligned(uintptr_t address) {
  T value;
  std::memcpy(&value, reinterpret_cast<const void*>(address), sizeof value);
  return value;
}

// The function that the instruction before `return_address` reaches through the global offset table, or 0 if it does
// not go that way. `is_mapped(address)` says whether an address may be read.
template <class IsMapped>
uintptr_t function_called_before(uintptr_t return_address, IsMapped is_mapped) {
  const auto in_table = [&](uintptr_t slot) {
    return slot % sizeof slot == 0 && is_mapped(slot) ? read_unaligned<uintptr_t>(slot) : 0;
  };
  if (!is_mapped(return_address - 6)) return 0;
#if defined(__x86_64__)
  constexpr uint8_t kCall = 0xe8, kBoundsPrefix = 0xf2;
  constexpr uint16_t kCallThroughTable = 0x15ff, kJumpThroughTable = 0x25ff;
  constexpr uint32_t kBranchTarget = 0xfa1e0ff3;  // endbr64
  uintptr_t target = return_address + read_unaligned<int32_t>(return_address - 4);
  if (read_unaligned<uint16_t>(return_address - 6) == kCallThroughTable) return in_table(target);
  if (read_unaligned<uint8_t>(return_address - 5) != kCall || !is_mapped(target)) return 0;
  if (read_unaligned<uint32_t>(target) == kBranchTarget) target += sizeof kBranchTarget;
  if (read_unaligned<uint8_t>(target) == kBoundsPrefix) ++target;
  if (read_unaligned<uint16_t>(target) != kJumpThroughTable) return 0;
  return in_table(target + 6 + read_unaligned<int32_t>(target + 2));
#else
  constexpr uint32_t kBranchTarget = 0xd503245f;  // bti c
  const auto call = read_unaligned<int32_t>(return_address - 4);
  uintptr_t target = return_address - 4 + (call << 6 >> 4);
  if (static_cast<uint32_t>(call) >> 26 != 0x25 || !is_mapped(target)) return 0;  // bl
  if (read_unaligned<uint32_t>(target) == kBranchTarget) target += 4;
  const auto page = read_unaligned<uint32_t>(target), load = read_unaligned<uint32_t>(target + 4);
  if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211) return 0;  // adrp x16; ldr x17, [x16, _]
  const int64_t pages = static_cast<int32_t>(page << 8) >> 13 << 2 | (page >> 29 & 3);
  return in_table((target & ~uintptr_t{0xfff}) + pages * 4096 + (load >> 10 & 0xfff) * 8);
#endif
}

}  // namespace hperf
