#include "collector/symbols/names.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <stdexcept>

#define HAVE_DECL_BASENAME 1  // or libiberty declares its own, which conflicts with glibc's
#include <libiberty/demangle.h>

namespace hperf {
namespace {

// The demangler's stack grows with the symbol, and its output can grow exponentially.
constexpr size_t kMaxSymbolBytes = 16 * 1024;
constexpr size_t kMaxSignatureBytes = 4 * 1024 * 1024;

constexpr std::string_view kAnonymous = "(anonymous namespace)";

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

// Just past the bracket that closes the one at `open`, or the end.
size_t end_of_group(std::string_view text, size_t open) {
  int angles = 0;
  int rounds = 0;  // within these, `<` and `>` may be comparisons
  for (size_t at = open; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter != '<' && letter != '>' && letter != '(' && letter != ')' && letter != '-') continue;
    if (const size_t length = operator_brackets(text, at)) {
      at += length - 1;
      continue;
    }
    if (letter == '(') ++rounds;
    if (letter == ')') --rounds;
    if (rounds == 0 && letter == '<' && (at == open || text[at - 1] != ')')) ++angles;
    if (rounds == 0 && letter == '>') --angles;
    if (rounds == 0 && angles == 0) return at + 1;
  }
  return text.size();
}

// Replaces each outermost group in `<>` or `()` with what `replace(group, text after it)` gives.
template <class Replace>
std::string rewrite_groups(std::string_view text, Replace replace) {
  std::string result;
  for (size_t at = 0; at < text.size();) {
    size_t end = at + std::max<size_t>(1, operator_brackets(text, at));
    if (text.substr(at).starts_with(kAnonymous)) {
      end = at + kAnonymous.size();
    } else if ((text[at] == '<' || text[at] == '(') && operator_brackets(text, at) == 0) {
      end = end_of_group(text, at);
      result += replace(text.substr(at, end - at), text.substr(end));
      at = end;
    }
    result += text.substr(at, end - at);
    at = end;
  }
  return result;
}

void erase_all(std::string& text, std::string_view from, std::string_view up_to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at)) {
    const size_t end = text.find(up_to, at + from.size());
    if (end == std::string::npos) return;
    text.erase(at, end + up_to.size() - at);
  }
}

// A local entity's name holds the parameters of the function around it. A lambda's own stay: they are in its name.
std::string outline(std::string_view qualified, bool elide) {
  std::string name = rewrite_groups(qualified, [&](std::string_view group, std::string_view rest) -> std::string_view {
    if (group[0] == '<') return elide ? "<...>" : group;
    if (!rest.starts_with('#')) return "";
    return elide && group.size() > 40 ? "(...)" : group;
  });
  erase_all(name, "[abi:", "]");
  for (size_t at = name.find(" const::"); at != std::string::npos; at = name.find(" const::", at)) name.erase(at, 6);
  return name;
}

}  // namespace

size_t operator_brackets(std::string_view text, size_t at) {
  constexpr std::string_view kWord = "operator";
  if (at < kWord.size() || text[at - 1] != 'r' || !text.substr(0, at).ends_with(kWord)) return 0;
  const unsigned char before = at > kWord.size() ? text[at - kWord.size() - 1] : ' ';
  if (std::isalnum(before) != 0 || before == '_') return 0;
  for (const std::string_view symbol : {"<=>", "<<", ">>", "->", "()", "<", ">"}) {
    if (text.substr(at).starts_with(symbol)) return symbol.size();
  }
  return 0;
}

std::string short_name(std::string_view qualified) {
  std::string name = outline(qualified, false);
  return name.size() <= kMaxNameBytes ? name : outline(qualified, true);
}

std::string without_template_arguments(std::string_view name) {
  std::string bare = rewrite_groups(
      name, [](std::string_view group, std::string_view) { return group[0] == '<' ? std::string_view() : group; });
  if (bare.ends_with(' ')) bare.pop_back();  // `operator<< <int>`
  return bare;
}

FunctionName demangle(std::string_view symbol) {
  symbol = without_clone_marks(symbol.substr(0, symbol.find('@')));
  if (!symbol.starts_with("_Z")) return {std::string(symbol), std::string(symbol)};
  const std::string mangled(symbol.substr(0, symbol.find('.')));
  const std::string_view suffix = symbol.substr(mangled.size());
  const std::optional<std::string> qualified = run_demangler(mangled, DMGL_NO_OPTS);
  std::optional<std::string> signature = run_demangler(mangled, DMGL_PARAMS | DMGL_ANSI);
  FunctionName result{qualified ? short_name(*qualified) : mangled.substr(0, kMaxNameBytes),
                      std::move(signature).value_or(mangled)};
  result.name += suffix;
  result.signature += suffix;
  return result;
}

}  // namespace hperf
