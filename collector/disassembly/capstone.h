#pragma once

#include <capstone/capstone.h>

#include <span>
#include <string_view>

namespace hperf::disassembly {

// Reads instructions one after another.
class Capstone {
 public:
  // Throws InputError if the library cannot be loaded.
  Capstone(cs_arch architecture, cs_mode mode);
  Capstone(const Capstone&) = delete;
  Capstone& operator=(const Capstone&) = delete;
  ~Capstone();

  // Takes one from the front of `code`. It is valid until the next. Null for one that Capstone does not know.
  const cs_insn* next(std::string_view& code, uint64_t& address);
  // Of the latest.
  std::span<const uint16_t> written_registers();
  bool is_in_group(uint8_t group) const;

 private:
  decltype(&cs_free) free_;
  decltype(&cs_close) close_;
  csh handle_ = 0;
  cs_insn* instruction_ = nullptr;
  cs_regs read_ = {}, written_ = {};
};

}  // namespace hperf::disassembly
