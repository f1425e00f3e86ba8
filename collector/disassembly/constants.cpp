#include "collector/disassembly/constants.h"

#include <algorithm>
#include <array>
#include <memory>
#include <set>

namespace hperf::disassembly {
namespace {

using Kind = Constant::Kind;

// Small numbers are never addresses, and would only fill the frame's table.
constexpr int64_t kLeastAddress = 0x400;
constexpr size_t kMostWords = 128;

class Machine {
 public:
  Constant value_of(const Operand& operand) const {
    Constant value = operand.base == kNoRegister ? Constant{Kind::kNumber} : registers_[operand.base];
    if (operand.offset != 0 && value.kind == Kind::kLoaded) return {};
    if (value.kind != Kind::kUnknown) value.number = int64_t(uint64_t(value.number) + uint64_t(operand.offset));
    if (!operand.is_memory) return value;
    if (value.kind == Kind::kNumber) return {Kind::kLoaded, value.number};
    const auto word = std::ranges::find(frame_, value.number, &Word::place);
    return value.kind == Kind::kStack && word != frame_.end() ? word->value : Constant{};
  }

  void run(const Instruction& instruction, const Convention& convention) {
    for (const Move& move : instruction.moves) set(move.target, move.source ? value_of(*move.source) : Constant{});
    // Once it has been aligned, it marks a frame of its own.
    if (registers_[convention.stack_pointer].kind == Kind::kUnknown)
      registers_[convention.stack_pointer] = {Kind::kStack, int64_t(instruction.address << 24)};
    for (int number = 0; instruction.flow == Flow::kCall && number < kRegisters; ++number) {
      if ((convention.kept_by_callees >> number & 1) == 0) registers_[number] = {};
    }
  }

  // Keeps what is so in both. Returns whether anything was lost.
  bool meet(const Machine& other) {
    bool changed = std::erase_if(frame_, [&](const Word& word) {
                     return std::ranges::find(other.frame_, word) == other.frame_.end();
                   }) != 0;
    for (int number = 0; number < kRegisters; ++number) {
      if (registers_[number] == other.registers_[number] || registers_[number].kind == Kind::kUnknown) continue;
      registers_[number] = {};
      changed = true;
    }
    return changed;
  }

 private:
  struct Word {
    int64_t place;
    Constant value;
    bool operator==(const Word&) const = default;
  };

  // What the compiler has put aside is reached through no other pointer.
  void set(const Operand& target, Constant value) {
    if (!target.is_memory) {
      registers_[target.base] = value;
      return;
    }
    const Constant place = value_of({target.base, target.offset});
    if (place.kind != Kind::kStack) return;
    std::erase_if(frame_, [&](const Word& word) { return uint64_t(word.place) - uint64_t(place.number) + 7 < 15; });
    const bool may_be_function =
        value.kind == Kind::kLoaded || (value.kind == Kind::kNumber && value.number >= kLeastAddress);
    if (may_be_function && frame_.size() < kMostWords) frame_.push_back({place.number, value});
  }

  std::array<Constant, kRegisters> registers_;
  std::vector<Word> frame_;
};

class Propagation {
 public:
  Propagation(const symbols::ElfFile& file, const Disassembly& function)
      : file_(file),
        convention_(function.convention),
        code_(function.instructions),
        starts_block_(code_.size()),
        at_start_(code_.size()) {
    std::vector<bool> is_reached(code_.size());
    for (size_t at = 0; at < code_.size(); ++at) {
      if (const std::optional<size_t> target = target_of(at)) starts_block_[*target] = is_reached[*target] = true;
    }
    bool goes_on = true;
    for (size_t at = 0; at < code_.size(); ++at) {
      if (!goes_on && !is_reached[at] && code_[at].flow == Flow::kPadding) continue;
      if (!goes_on && !is_reached[at]) unreached_.push_back(at);
      starts_block_[at] = starts_block_[at] || !goes_on || at == 0;
      goes_on = falls_through(at);
    }
  }

  void run(const VisitTransfer& visit) {
    if (code_.empty()) return;
    arrive(0, {});
    settle();
    // Such code is where exceptions land. It may lead back into the rest, whose registers it has not changed.
    for (size_t at = 0; at < code_.size(); ++at) is_settled_[at] = at_start_[at] != nullptr;
    for (const size_t block : unreached_) arrive(block, {});
    settle();
    for (size_t block = 0; block < code_.size(); ++block) {
      if (at_start_[block]) run_block(block, &visit);
    }
  }

 private:
  bool falls_through(size_t at) const {
    return code_[at].flow != Flow::kJump && code_[at].flow != Flow::kReturn && code_[at].flow != Flow::kStop;
  }

  bool is_direct(size_t at) const {
    const std::optional<Operand>& destination = code_[at].destination;
    return destination && destination->base == kNoRegister;
  }

  std::optional<size_t> target_of(size_t at) const {
    const Instruction& instruction = code_[at];
    if ((instruction.flow != Flow::kJump && instruction.flow != Flow::kBranch) || !is_direct(at) ||
        instruction.destination->is_memory)
      return std::nullopt;
    return instruction_at(uint64_t(instruction.destination->offset));
  }

  std::optional<size_t> instruction_at(uint64_t address) const {
    const auto target = std::ranges::lower_bound(code_, address, {}, &Instruction::address);
    return target != code_.end() && target->address == address ? std::optional(target - code_.begin()) : std::nullopt;
  }

  void arrive(size_t block, const Machine& machine) {
    if (is_settled_[block]) return;
    std::unique_ptr<Machine>& known = at_start_[block];
    if (!known) {
      known = std::make_unique<Machine>(machine);
    } else if (!known->meet(machine)) {
      return;
    }
    pending_.insert(block);
  }

  void settle() {
    while (!pending_.empty()) run_block(pending_.extract(pending_.begin()).value(), nullptr);
  }

  void run_block(size_t at, const VisitTransfer* visit) {
    Machine machine = *at_start_[at];
    Constant table;
    do {
      const Instruction& instruction = code_[at];
      if (visit != nullptr && instruction.destination)
        (*visit)(instruction, machine.value_of(*instruction.destination),
                 machine.value_of({convention_.first_argument}));
      if (instruction.table) table = machine.value_of(*instruction.table);
      machine.run(instruction, convention_);
      if (const std::optional<size_t> target = target_of(at)) arrive(*target, machine);
      if (instruction.flow == Flow::kJump && !is_direct(at) && !follow_table(table, machine))
        take_unknown_jump(machine);
      if (!falls_through(at) || at + 1 == code_.size()) return;
      ++at;
    } while (!starts_block_[at]);
    arrive(at, machine);
  }

  // A table's length is not stored, and some entries lead to the function's cold part. So it is read until many in a
  // row lead to no instruction: one way too many only loses a constant. False if none does.
  bool follow_table(Constant table, const Machine& machine) {
    constexpr int kMostMisses = 16;
    const std::string_view entries = table.kind == Kind::kNumber ? file_.bytes_from(table.number) : "";
    bool is_table = false;
    for (size_t offset = 0, misses = 0; offset + 4 <= entries.size() && misses < kMostMisses; offset += 4) {
      const std::optional<size_t> target =
          instruction_at(table.number + symbols::value_at<int32_t>(entries, offset).value_or(0));
      misses = target ? 0 : misses + 1;
      if (!target || !starts_block_[*target]) continue;
      arrive(*target, machine);
      is_table = true;
    }
    return is_table;
  }

  // It may lead to any code that nothing else leads to.
  void take_unknown_jump(const Machine& machine) {
    if (at_unknown_jumps_ && !at_unknown_jumps_->meet(machine)) return;
    if (!at_unknown_jumps_) at_unknown_jumps_ = machine;
    for (const size_t block : unreached_) arrive(block, *at_unknown_jumps_);
  }

  const symbols::ElfFile& file_;
  const Convention convention_;
  const std::vector<Instruction>& code_;
  std::vector<bool> starts_block_;
  std::vector<bool> is_settled_ = std::vector<bool>(code_.size());
  std::vector<size_t> unreached_;
  std::vector<std::unique_ptr<Machine>> at_start_;
  std::optional<Machine> at_unknown_jumps_;
  std::set<size_t> pending_;
};

}  // namespace

void propagate_constants(const symbols::ElfFile& file, const Disassembly& function, const VisitTransfer& visit) {
  Propagation(file, function).run(visit);
}

}  // namespace hperf::disassembly
