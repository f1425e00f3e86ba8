// A file's function symbols, and which of them stand for the same function.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "collector/symbols/elf_file.h"

namespace hperf::symbols {

class SymbolTable {
 public:
  SymbolTable() = default;
  explicit SymbolTable(std::vector<Symbol> symbols);

  // Ascending. Of those at one address, the name that a programmer would write comes first: `strdup`, not `__strdup`.
  const std::vector<Symbol>& all() const { return symbols_; }

  // The first symbol of the function that holds an address.
  const Symbol* at(uint64_t address) const;
  const Symbol* named(std::string_view name) const;

  // If the compiler or linker folded several functions into this one's code, a symbol of each. Aliases do not count.
  std::vector<const Symbol*> folded_with(const Symbol& function) const;

  // The name of the function that a symbol is a part or clone of, or else its own. `dot.avx2` gives `dot`.
  std::string_view original_name(const Symbol& symbol) const;
  // The one symbol that stands for a function and all its parts and clones.
  const Symbol* original(const Symbol& symbol) const;
  // For the IFUNC of `target_clones`, one of the clones. Else the symbol itself.
  const Symbol* implementation(const Symbol& symbol) const;

 private:
  // Those whose names are the same up to the first suffix, ascending.
  std::vector<const Symbol*> relatives_of(std::string_view name) const;

  std::vector<Symbol> symbols_;
  mutable std::vector<std::pair<size_t, const Symbol*>> by_stem_;  // sorted by its hash; made on first use
};

}  // namespace hperf::symbols
