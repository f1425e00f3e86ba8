#include "collector/disassembly/hook_sites.h"

#include <algorithm>

#include "collector/disassembly/constants.h"
#include "collector/symbols/stubs.h"
#include "collector/symbols/unwind_table.h"

namespace hperf::disassembly {
namespace {

// The stubs and the entries of the global offset table by which code reaches one hook.
class WaysToHook {
 public:
  WaysToHook(const symbols::ElfFile& file, const std::vector<symbols::Stub>& stubs, std::string_view name) {
    for (const uint64_t slot : symbols::table_slots_of(file, name))
      ways_.push_back({Constant::Kind::kLoaded, int64_t(slot)});
    for (const symbols::Stub& stub : stubs) {
      if (stub.symbol != nullptr && stub.symbol == name)
        ways_.push_back({Constant::Kind::kNumber, int64_t(stub.start)});
    }
  }

  bool has(Constant destination) const { return std::ranges::find(ways_, destination) != ways_.end(); }

 private:
  std::vector<Constant> ways_;
};

class SiteFinder {
 public:
  explicit SiteFinder(const symbols::ElfFile& file) : SiteFinder(file, symbols::read_stubs(file)) {}

  void add_sites(uint64_t start, uint64_t length, std::vector<FoundSite>& sites) {
    std::vector<FoundSite> found;
    bool knows_every_enter = true;
    propagate_constants(file_, disassemble(start, length),
                        [&](const Instruction& instruction, Constant destination, Constant argument) {
                          const bool is_enter = enter_.has(destination);
                          if (!is_enter && !exit_.has(destination)) return;
                          const bool is_indirect = argument.kind == Constant::Kind::kLoaded;
                          if (instruction.patch &&
                              (is_indirect ? is_in_table(argument.number) : argument.kind == Constant::Kind::kNumber)) {
                            found.push_back({instruction.address, *instruction.patch, uint64_t(argument.number),
                                             is_indirect, is_enter, start});
                          } else if (is_enter) {
                            knows_every_enter = false;
                          }
                        });
    // An exit without its enter is ignored, but a call that never ends would become the caller of those after it.
    std::ranges::copy_if(found, std::back_inserter(sites),
                         [&](const FoundSite& site) { return site.is_enter || knows_every_enter; });
  }

 private:
  SiteFinder(const symbols::ElfFile& file, const std::vector<symbols::Stub>& stubs)
      : file_(file),
        table_(file.section(".got")),
        enter_(file, stubs, "__cyg_profile_func_enter"),
        exit_(file, stubs, "__cyg_profile_func_exit") {}

  // The agent will read it.
  bool is_in_table(uint64_t address) const {
    return table_ && address % 8 == 0 && address - table_->header.sh_addr < table_->header.sh_size;
  }

  Disassembly disassemble(uint64_t start, uint64_t length) {
    const std::string_view code = file_.bytes_from(start).substr(0, length);
    if (file_.machine() == EM_X86_64) return disassemble_x86_64(code, start);
    if (file_.machine() != EM_AARCH64) return {};
    // Any word of code with these bits will do, since a branch to it runs nothing else.
    constexpr uint32_t kReturn = 0xd65f03c0;
    const std::optional<symbols::Section> text = plain_return_ ? std::nullopt : file_.section(".text");
    const std::string_view all = text ? text->bytes() : "";
    for (size_t offset = 0; offset < all.size() && !plain_return_; offset += 4) {
      if (symbols::value_at<uint32_t>(all, offset) == kReturn) plain_return_ = text->header.sh_addr + offset;
    }
    return disassemble_aarch64(code, start, plain_return_);
  }

  const symbols::ElfFile& file_;
  const std::optional<symbols::Section> table_;
  const WaysToHook enter_, exit_;
  std::optional<uint64_t> plain_return_;
};

}  // namespace

std::vector<FoundSite> find_hook_sites(const symbols::ElfFile& file, uint64_t start, uint64_t end) {
  const symbols::UnwindTable functions(file);
  const uint64_t first = functions.start_of(start).value_or(start);
  SiteFinder finder(file);
  std::vector<FoundSite> sites;
  for (size_t index = 0; index < functions.size(); ++index) {
    const uint64_t function = functions.start(index);
    if (function >= first && function < end) finder.add_sites(function, functions.length(index), sites);
  }
  return sites;
}

}  // namespace hperf::disassembly
