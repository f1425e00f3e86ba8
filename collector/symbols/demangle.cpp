#include "collector/symbols/demangle.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <stdexcept>
#include <vector>

#include "collector/symbols/llvm_demangler.h"
#include "collector/symbols/names.h"
#include "collector/symbols/suffixes.h"

#define HAVE_DECL_BASENAME 1  // or libiberty declares its own, which conflicts with glibc's
#include <libiberty/demangle.h>

namespace hperf::symbols {
namespace {

// A demangler's stack grows with the symbol, and its output can grow exponentially.
constexpr size_t kMaxSymbolBytes = 16 * 1024;
constexpr size_t kMaxSignatureBytes = 4 * 1024 * 1024;

using Demangler = int (*)(const char*, int, demangle_callbackref, void*);

std::optional<std::string> run(Demangler demangler, const std::string& symbol, int options) {
  thread_local std::string text;
  text.clear();
  const auto append = [](const char* part, size_t size, void*) {
    if (text.size() > kMaxSignatureBytes) throw std::length_error("signature");  // these demanglers own no memory
    text.append(part, size);
  };
  try {
    if (demangler(symbol.c_str(), options, append, nullptr) != 0) return text;
  } catch (const std::length_error&) {
    return std::nullopt;
  }
  return std::nullopt;
}

std::optional<std::string> qualified_name(const std::string& symbol) {
  return run(cplus_demangle_v3_callback, symbol, DMGL_NO_RECURSE_LIMIT);
}

// A symbol does not spell the name of a constructor or destructor. Where the class has no name either, libiberty takes
// the last one that it saw, and LLVM none.
void mend_constructor(const std::string& symbol, FunctionName& function) {
  if (symbol.find("Ul") == std::string_view::npos && symbol.find("Ut") == std::string_view::npos) return;
  const std::vector<std::string_view> scopes = scopes_of(function.signature);
  if (scopes.size() < 2) return;
  const std::string_view owner = scopes.end()[-2];
  const std::string_view own = scopes.back();
  if (!owner.starts_with('{') && !owner.starts_with('\'')) return;
  if (!own.starts_with('~') && !own.starts_with('(') && is_gnu_v3_mangled_ctor(symbol.c_str()) == 0) return;
  const std::string name = std::string(own.starts_with('~') ? "~" : "") +
                           (owner.substr(1).starts_with("lambda") ? "{lambda}" : "{unnamed type}");
  function.signature.replace(own.data() - function.signature.data(), own.find('('), name);
  function.name = function.name.substr(0, function.name.rfind("::")) + "::" + name;
}

// libiberty goes first, so that names are spelled as in saved reports and in gdb.
std::optional<FunctionName> demangle_whole(const std::string& symbol) {
  std::optional<FunctionName> function;
  if (auto signature = run(cplus_demangle_v3_callback, symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT)) {
    function = {qualified_name(symbol).value_or(*signature), std::move(*signature)};
  } else {
    function = demangle_with_llvm(symbol, kMaxSignatureBytes);
  }
  if (!function) return std::nullopt;
  function->name = short_name(function->name);
  mend_constructor(symbol, *function);
  return function;
}

// A suffix starts at the first dot, but for gcc's coroutines, which have one in the name of their frame's type.
FunctionName demangle_cpp(std::string_view symbol) {
  size_t end = std::min(symbol.find('.'), symbol.size());
  if (constexpr std::string_view kFrame = ".Frame"; symbol.substr(end).starts_with(kFrame)) end += kFrame.size();
  const std::string mangled(symbol.substr(0, end));
  std::optional<FunctionName> function = demangle_whole(mangled);
  if (!function) {
    const std::optional<std::string> qualified = qualified_name(mangled);
    function = {qualified ? short_name(*qualified) : mangled.substr(0, kMaxNameBytes), mangled};
  }
  function->name += symbol.substr(end);
  function->signature += symbol.substr(end);
  return std::move(*function);
}

// gfortran writes `__solver_MOD_relax`, and flang `_QMsolverPrelax`. Other names take debug information to recognise.
std::optional<std::string> demangle_fortran(std::string_view symbol) {
  const auto is_upper = [](unsigned char letter) { return std::isupper(letter) != 0; };
  std::string name;
  if (const size_t mark = symbol.find("_MOD_");
      symbol.starts_with("__") && mark != std::string_view::npos && mark > 2) {
    const std::string_view module = symbol.substr(2, mark - 2);
    if (std::any_of(module.begin(), module.end(), is_upper)) return std::nullopt;
    return name.append(module.substr(0, module.find('.'))).append("::").append(symbol.substr(mark + sizeof "_MOD"));
  }
  if (!symbol.starts_with("_Q") || symbol.find_first_of("MFP") != 2 || symbol.find('P') == std::string_view::npos)
    return std::nullopt;
  for (const char letter : symbol.substr(3)) {
    if (!is_upper(letter)) {
      name += letter;
    } else if (std::string_view("SFP").find(letter) == std::string_view::npos) {
      return std::nullopt;
    } else if (!name.empty()) {
      name += "::";
    }
  }
  return name.empty() ? std::nullopt : std::optional(name);
}

// The v0 scheme writes a method as `<Queue<u8>>::push`, and the legacy one as the source does.
FunctionName name_rust_path(std::string path) {
  const std::string_view owner = scopes_of(path)[0];
  if (owner.starts_with('<') && owner.ends_with('>') && std::isalpha(static_cast<unsigned char>(owner[1])) != 0) {
    const std::string type(owner.substr(1, owner.size() - 2));
    if (without_template_arguments(type).find(' ') == std::string_view::npos)
      path.replace(0, owner.size(), type);  // no `as`
  }
  return {short_name(path), path};
}

// `_ZGVdN4v_sin` is a copy of `sin` for vectors.
std::string_view without_vector_prefix(std::string_view symbol) {
  const bool has_prefix = symbol.starts_with("_ZGV") && symbol.find_first_of("NM") == 5 &&
                          std::islower(static_cast<unsigned char>(symbol[4])) != 0;
  const size_t end = has_prefix ? symbol.find('_', 1) : std::string_view::npos;
  return end == std::string_view::npos ? symbol : symbol.substr(end + 1);
}

FunctionName demangle_plain(std::string_view symbol) {
  symbol = without_vector_prefix(without_marks(symbol));
  if (symbol.size() > kMaxSymbolBytes) return {std::string(symbol.substr(0, kMaxNameBytes)), std::string(symbol)};
  if (is_rust_symbol(symbol)) {
    if (auto path = run(rust_demangle_callback, std::string(symbol), 0)) return name_rust_path(std::move(*path));
  }
  if (symbol.starts_with("_Z")) return demangle_cpp(symbol);
  if (symbol.starts_with("__GI_")) symbol.remove_prefix(sizeof "__GI");  // glibc's alias for calls within it
  const std::string name = demangle_fortran(symbol).value_or(std::string(symbol));
  return {name, name};
}

}  // namespace

bool is_rust_symbol(std::string_view symbol) {
  constexpr size_t kHashBytes = sizeof "17h0123456789abcdef";  // with the `E` that ends the symbol
  symbol = without_marks(symbol);
  if (symbol.starts_with("_R")) return symbol.find_first_of("NIMXY") == 2;
  return symbol.starts_with("_ZN") && symbol.size() > kHashBytes && symbol.ends_with('E') &&
         symbol.substr(symbol.size() - kHashBytes).starts_with("17h");
}

FunctionName name_within(const FunctionName& function, std::string_view label) {
  const std::string ending = (function.name.empty() ? "" : "::") + std::string(label);
  return {function.name + ending, function.signature + ending};
}

FunctionName demangle(std::string_view symbol) {
  const std::optional<OutlinedCode> outlined = outlined_code(symbol);
  return outlined ? name_within(demangle_plain(outlined->holder), outlined->label) : demangle_plain(symbol);
}

}  // namespace hperf::symbols
