#include "collector/symbols/symbol_table.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <tuple>

#include "collector/symbols/suffixes.h"

namespace hperf::symbols {
namespace {

constexpr std::string_view kResolver = ".resolver";

// `bcmp` and `index` are weak, but so is `read` beside `__read`. A resolver's code is not that of its IFUNC.
auto obscurity(const Symbol& symbol) {
  const std::string_view name = without_version(symbol.name);
  return std::tuple(symbol.indirect, symbol.binding == Binding::kLocal, std::strspn(symbol.name, "_"), symbol.binding,
                    name.size(), name);
}

std::string_view stem_of(std::string_view name) { return name.substr(0, name.find_first_of(".@", 1)); }

std::string_view without_underscores(std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
  return name.substr(0, name.find_last_not_of('_') + 1);
}

// A constructor or destructor has several symbols, which differ in the digit after a `C` or `D`.
bool are_variants(std::string_view a, std::string_view b) {
  const size_t at = std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
  return a.starts_with("_Z") && a.size() == b.size() && at > 0 && at < a.size() &&
         std::strchr("CDI", a[at - 1]) != nullptr && a.substr(at + 1) == b.substr(at + 1);
}

// C libraries give a function further names by weak symbols, by versions and by underscores.
bool are_aliases(const Symbol& a, const Symbol& b) {
  const auto is_further_name = [](const Symbol& symbol) {
    return symbol.indirect || std::strchr(symbol.name, '@') != nullptr ||
           (symbol.binding == Binding::kWeak && !std::string_view(symbol.name).starts_with("_Z"));
  };
  const std::string_view one = without_marks(a.name), other = without_marks(b.name);
  return is_further_name(a) || is_further_name(b) || without_underscores(one) == without_underscores(other) ||
         are_variants(one, other);
}

}  // namespace

SymbolTable::SymbolTable(std::vector<Symbol> symbols) : symbols_(std::move(symbols)) {
  std::erase_if(symbols_, [](const Symbol& symbol) { return symbol.address == 0; });
  std::sort(symbols_.begin(), symbols_.end(), [](const Symbol& a, const Symbol& b) {
    return a.address != b.address ? a.address < b.address : obscurity(a) < obscurity(b);
  });
}

const Symbol* SymbolTable::at(uint64_t address) const {
  auto symbol =
      std::partition_point(symbols_.begin(), symbols_.end(), [&](const Symbol& one) { return one.address <= address; });
  if (symbol == symbols_.begin()) return nullptr;
  const uint64_t start = symbol[-1].address;
  uint64_t size = 1;
  for (; symbol != symbols_.begin() && symbol[-1].address == start; --symbol) size = std::max(size, symbol[-1].size);
  return address - start < size ? &*symbol : nullptr;
}

std::vector<const Symbol*> SymbolTable::relatives_of(std::string_view name) const {
  const std::hash<std::string_view> hash;
  if (by_stem_.empty()) {
    by_stem_.reserve(symbols_.size());
    for (const Symbol& symbol : symbols_) {
      const size_t length = 1 + std::strcspn(symbol.name + 1, ".@");
      by_stem_.emplace_back(hash({symbol.name, length}), &symbol);
    }
    std::sort(by_stem_.begin(), by_stem_.end());
  }
  const size_t wanted = hash(stem_of(name));
  std::vector<const Symbol*> relatives;
  for (auto entry =
           std::partition_point(by_stem_.begin(), by_stem_.end(), [&](const auto& one) { return one.first < wanted; });
       entry != by_stem_.end() && entry->first == wanted; ++entry) {
    relatives.push_back(entry->second);
  }
  return relatives;
}

const Symbol* SymbolTable::named(std::string_view name) const {
  for (const Symbol* symbol : relatives_of(name)) {
    if (!symbol->imported && without_version(symbol->name) == name) return symbol;
  }
  return nullptr;
}

std::vector<const Symbol*> SymbolTable::folded_with(const Symbol& function) const {
  constexpr size_t kMostCompared = 16;  // thousands of empty functions can share one `ret`
  std::vector<const Symbol*> functions;
  const Symbol* end = symbols_.data() + symbols_.size();
  for (const Symbol* symbol = at(function.address); symbol && symbol != end && symbol->address == function.address;
       ++symbol) {
    const auto is_alias = [&](const Symbol* known) { return are_aliases(*known, *symbol); };
    const auto recent = functions.end() - std::min(functions.size(), kMostCompared);
    if (std::none_of(recent, functions.end(), is_alias)) functions.push_back(symbol);
  }
  if (functions.size() == 1) functions.clear();
  return functions;
}

// A target's name can be any word, so a suffix is taken for one where the function has a resolver.
std::string_view SymbolTable::original_name(const Symbol& symbol) const {
  const std::string_view name = without_clone_marks(symbol.name);
  if (name.find('.') == std::string_view::npos || name.ends_with(kResolver)) return name;
  for (const Symbol* relative : relatives_of(name)) {
    std::string_view function = relative->name;
    if (!function.ends_with(kResolver)) continue;
    function.remove_suffix(kResolver.size());
    const std::string_view target = name.substr(std::min(function.size(), name.size()));
    if (name.starts_with(function) && target.starts_with('.') && !outlined_code(target)) return function;
  }
  return name;
}

// Static functions of one name in different object files are different functions.
const Symbol* SymbolTable::original(const Symbol& symbol) const {
  const std::string_view name = original_name(symbol);
  if (name == without_version(symbol.name)) return &symbol;
  const Symbol* of_another_file = nullptr;
  const Symbol* first_clone = nullptr;
  for (const Symbol* relative : relatives_of(name)) {
    const bool same_file = relative->object_file == symbol.object_file;
    if (without_version(relative->name) == name) {
      if (same_file) return relative;
      if (relative->object_file == 0) of_another_file = relative;
    } else if (same_file && first_clone == nullptr && original_name(*relative) == name) {
      first_clone = relative;
    }
  }
  return of_another_file ? of_another_file : first_clone ? first_clone : &symbol;
}

const Symbol* SymbolTable::implementation(const Symbol& symbol) const {
  if (!symbol.indirect) return &symbol;
  for (const Symbol* relative : relatives_of(symbol.name)) {
    const bool is_default = std::string_view(relative->name).find(".default") != std::string_view::npos;
    if (is_default && original(*relative) == original(symbol)) return relative;
  }
  return &symbol;
}

}  // namespace hperf::symbols
