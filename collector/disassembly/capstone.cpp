#include "collector/disassembly/capstone.h"

#include <dlfcn.h>

#include <algorithm>
#include <string>

#include "collector/disassembly/instruction.h"
#include "collector/support/error.h"

namespace hperf::disassembly {
namespace {

void* find_in_capstone(const char* name) {
  static const std::string file = capstone_library();
  static void* const library = dlopen(file.c_str(), RTLD_NOW);
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr) throw InputError("cannot load " + file + ", without which no hook can be taken out");
  return function;
}

#define HPERF_CAPSTONE(name) reinterpret_cast<decltype(&(name))>(find_in_capstone(#name))

}  // namespace

std::string capstone_library() { return "libcapstone.so." + std::to_string(CS_API_MAJOR); }

Capstone::Capstone(cs_arch architecture, cs_mode mode)
    : free_(HPERF_CAPSTONE(cs_free)), close_(HPERF_CAPSTONE(cs_close)) {
  if (HPERF_CAPSTONE(cs_open)(architecture, mode, &handle_) != CS_ERR_OK)
    throw InputError("Capstone was built without this architecture");
  HPERF_CAPSTONE(cs_option)(handle_, CS_OPT_DETAIL, CS_OPT_ON);
  instruction_ = HPERF_CAPSTONE(cs_malloc)(handle_);
}

Capstone::~Capstone() {
  free_(instruction_, 1);
  close_(&handle_);
}

const cs_insn* Capstone::next(std::string_view& code, uint64_t& address) {
  static const auto disassemble = HPERF_CAPSTONE(cs_disasm_iter);
  const auto* bytes = reinterpret_cast<const uint8_t*>(code.data());
  size_t size = code.size();
  if (!disassemble(handle_, &bytes, &size, &address, instruction_)) return nullptr;
  code.remove_prefix(code.size() - size);
  return instruction_;
}

std::span<const uint16_t> Capstone::written_registers() {
  static const auto find = HPERF_CAPSTONE(cs_regs_access);
  uint8_t read_count = 0, written_count = 0;
  find(handle_, instruction_, read_, &read_count, written_, &written_count);
  return {written_, written_count};
}

bool Capstone::is_in_group(uint8_t group) const {
  return std::count(instruction_->detail->groups, instruction_->detail->groups + instruction_->detail->groups_count,
                    group) != 0;
}

}  // namespace hperf::disassembly
