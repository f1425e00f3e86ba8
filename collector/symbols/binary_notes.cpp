#include "collector/symbols/binary_notes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <unordered_set>

#include "collector/symbols/demangle.h"
#include "collector/symbols/llvm_demangler.h"
#include "collector/symbols/shown_name.h"
#include "collector/symbols/suffixes.h"

namespace hperf::symbols {
namespace {

using Seen = std::vector<SeenFunction>;

constexpr size_t kMostNames = 5;

std::string first_of(const std::set<std::string>& texts, size_t most, std::string_view separator) {
  const auto end = std::next(texts.begin(), ptrdiff_t(std::min(most, texts.size())));
  const std::string listed = fmt::format("{}", fmt::join(texts.begin(), end, separator));
  return end == texts.end() ? listed : fmt::format("{}{}and {} more", listed, separator, texts.size() - most);
}

void note_missing_names(const Binary& binary, const Seen& seen, std::vector<std::string>& notes) {
  const std::string& path = binary.path();
  const auto lacks_its_name = [&](const SeenFunction& one) {
    return one.instrumented && one.symbol == nullptr && one.name.starts_with(std::string(binary.file_name()) + '+');
  };
  const auto is_mangled = [](const SeenFunction& one) { return one.name.starts_with("_Z"); };
  if (!binary.found()) {
    notes.push_back(fmt::format("{} {}, so its functions show as addresses", path,
                                is_memfd(path) ? "was loaded from memory, and no process holds it open any more"
                                               : "was rebuilt, removed or made unreadable after it was loaded"));
  } else if (std::any_of(seen.begin(), seen.end(), lacks_its_name)) {
    notes.push_back(path +
                    " is stripped, so some functions show as addresses; keep its symbols, or its debug file beside it");
  }
  if (const std::string problem = binary.debug_problem(); !problem.empty()) {
    notes.push_back(
        fmt::format("the debug information of {} cannot be read, so names or lines are missing: {}", path, problem));
  }
  if (!has_llvm_demangler() && std::any_of(seen.begin(), seen.end(), is_mangled)) {
    notes.push_back(path + " has names that stay mangled; those of clang 18 and later need an hperf built with LLVM");
  }
}

// Large programs have thousands of foldings. Those that merge exact counts matter most.
void note_folded_functions(const Binary& binary, const Seen& seen, std::vector<std::string>& notes) {
  std::set<std::string> counted, others;
  for (const SeenFunction& function : seen) {
    if (function.system || function.symbol == nullptr) continue;
    const std::vector<const Symbol*> folded = binary.table().folded_with(*function.symbol);
    if (folded.empty()) continue;
    const auto name_of = [&](const Symbol* symbol) {
      const std::string name = demangle(symbol->name).name;
      return function.instrumented ? name : ends_of(name).with_class;
    };
    std::set<std::string> names;
    for (const Symbol* symbol : folded) names.insert(name_of(symbol));
    names.erase(name_of(function.symbol));
    if (names.empty()) continue;
    (function.instrumented ? counted : others)
        .insert(name_of(function.symbol) + " also stands for " +
                first_of(names, function.instrumented ? kMostNames : 1, ", "));
  }
  if (counted.empty() && others.empty()) return;
  notes.push_back(fmt::format("in {}, functions with the same code were folded into one and count together: {}",
                              binary.path(),
                              counted.empty() ? first_of(others, 1, "; ") : first_of(counted, kMostNames, "; ")));
}

void note_openmp_regions(const Binary& binary, const Seen& seen, std::vector<std::string>& notes) {
  if (std::none_of(seen.begin(), seen.end(), [](const SeenFunction& one) { return one.instrumented; })) return;
  std::unordered_set<std::string_view> with_regions;
  for (const Symbol& symbol : binary.table().all()) {
    if (std::strstr(symbol.name, "._omp_fn") != nullptr) with_regions.insert(outlined_code(symbol.name)->holder);
  }
  if (with_regions.empty()) return;
  std::set<std::string> names;
  for (const SeenFunction& function : seen) {
    if (!function.instrumented || function.symbol == nullptr) continue;
    if (with_regions.contains(without_marks(function.symbol->name))) names.emplace(function.name);
  }
  if (names.empty()) return;
  notes.push_back(fmt::format(
      "gcc puts no hooks into OpenMP regions, so the timed calls of {} leave out the other threads of their "
      "teams; functions that a region calls are timed on every thread",
      first_of(names, kMostNames, ", ")));
}

}  // namespace

void add_notes(const Binary& binary, const Seen& seen, std::vector<std::string>& notes) {
  if (binary.origin() == Origin::kAgent || !binary.path().starts_with('/')) return;
  note_missing_names(binary, seen, notes);
  note_folded_functions(binary, seen, notes);
  note_openmp_regions(binary, seen, notes);
}

}  // namespace hperf::symbols
