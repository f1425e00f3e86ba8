#include "collector/symbols/demangle.h"

#include <algorithm>
#include <optional>
#include <stdexcept>

#define HAVE_DECL_BASENAME 1  // or libiberty declares its own, which conflicts with glibc's
#include <libiberty/demangle.h>

#include "collector/symbols/names.h"

namespace hperf {
namespace {

// The demangler's stack grows with the symbol, and its output can grow exponentially.
constexpr size_t kMaxSymbolBytes = 16 * 1024;
constexpr size_t kMaxSignatureBytes = 4 * 1024 * 1024;

std::optional<std::string> run_demangler(const std::string& symbol, int options) {
  if (symbol.size() > kMaxSymbolBytes) return std::nullopt;
  thread_local std::string text;
  text.clear();
  const auto append = [](const char* part, size_t size, void*) {
    if (text.size() > kMaxSignatureBytes) throw std::length_error("signature");  // this demangler owns no memory
    text.append(part, size);
  };
  try {
    if (cplus_demangle_v3_callback(symbol.c_str(), options | DMGL_NO_RECURSE_LIMIT, append, nullptr) != 0) return text;
  } catch (const std::length_error&) {
    return std::nullopt;
  }
  return std::nullopt;
}

bool marks_a_clone(std::string_view part) {
  constexpr std::string_view kMarks[] = {"isra", "constprop", "part",       "cold",       "lto_priv",
                                         "llvm", "__uniq",    "localalias", "specialized"};
  return (!part.empty() && part.find_first_not_of("0123456789") == std::string_view::npos) ||
         std::find(std::begin(kMarks), std::end(kMarks), part) != std::end(kMarks);
}

// Other suffixes, such as `._omp_fn` and a coroutine's `.resume`, name code of their own.
std::string_view without_clone_marks(std::string_view symbol) {
  for (size_t dot = symbol.rfind('.'); dot != std::string_view::npos && dot > 0; dot = symbol.rfind('.')) {
    if (!marks_a_clone(symbol.substr(dot + 1))) break;
    symbol = symbol.substr(0, dot);
  }
  return symbol;
}

}  // namespace

FunctionName demangle(std::string_view symbol) {
  symbol = without_clone_marks(symbol.substr(0, symbol.find('@')));
  if (!symbol.starts_with("_Z")) return {std::string(symbol), std::string(symbol)};
  const std::string mangled(symbol.substr(0, symbol.find('.')));
  const std::string_view suffix = symbol.substr(mangled.size());
  const std::optional<std::string> qualified = run_demangler(mangled, DMGL_NO_OPTS);
  std::optional<std::string> signature = run_demangler(mangled, DMGL_PARAMS | DMGL_ANSI);
  FunctionName result{qualified ? symbols::short_name(*qualified) : mangled.substr(0, symbols::kMaxNameBytes),
                      std::move(signature).value_or(mangled)};
  result.name += suffix;
  result.signature += suffix;
  return result;
}

}  // namespace hperf
