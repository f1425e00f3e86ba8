#include "collector/symbols/suffixes.h"

#include <algorithm>
#include <span>

namespace hperf::symbols {
namespace {

constexpr std::string_view kCloneMarks[] = {"isra",    "constprop",  "part",        "__part",    "cold",
                                            "warm",    "localalias", "specialized", "simdclone", "clone",
                                            "memprof", "cfi",        "ifunc"};
constexpr std::string_view kNamesakeMarks[] = {"lto_priv", "llvm", "__uniq"};

constexpr std::string_view kProcessors[] = {"_sse",   "_ssse3", "_avx",   "_evex",    "_fma",     "_erms",   "_generic",
                                            "_asimd", "_simd",  "_sve",   "_mops",    "_a64fx",   "_falkor", "_emag",
                                            "_nomte", "_zva",   "_oryon", "_kunpeng", "_thunderx"};

bool is_one_of(std::span<const std::string_view> words, std::string_view word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

bool is_number(std::string_view part) {
  return !part.empty() && part.find_first_not_of("0123456789") == std::string_view::npos;
}

// Takes what follows the last dot off the symbol. Nothing if there is no such dot.
std::optional<std::string_view> take_suffix(std::string_view& symbol) {
  const size_t dot = symbol.rfind('.');
  if (dot == std::string_view::npos || dot == 0) return std::nullopt;
  const std::string_view suffix = symbol.substr(dot + 1);
  symbol = symbol.substr(0, dot);
  return suffix;
}

std::string_view label_of_outlined(std::string_view mark) {
  if (mark.starts_with(".omp_outlined")) {
    // With -g, clang moves a region's statements into a second function.
    return mark.find("_debug__") != std::string_view::npos ? "{OpenMP region body}" : "{OpenMP region}";
  }
  if (mark.starts_with("._omp_fn")) return "{OpenMP region}";
  if (mark.starts_with(".omp_task_entry")) return "{OpenMP task}";
  return mark.starts_with(".omp.reduction") ? "{OpenMP reduction}" : "{OpenMP helper}";
}

}  // namespace

std::string_view without_version(std::string_view symbol) { return symbol.substr(0, symbol.find('@')); }

std::string_view without_clone_marks(std::string_view symbol) {
  symbol = without_version(symbol);
  for (std::string_view rest = symbol; const auto suffix = take_suffix(rest);) {
    if (is_one_of(kCloneMarks, *suffix)) {
      symbol = rest;
    } else if (!is_number(*suffix)) {
      break;
    }
  }
  return symbol;
}

std::string_view without_marks(std::string_view symbol) {
  symbol = without_version(symbol);
  for (std::string_view rest = symbol; const auto suffix = take_suffix(rest); symbol = rest) {
    if (!is_number(*suffix) && !is_one_of(kCloneMarks, *suffix) && !is_one_of(kNamesakeMarks, *suffix)) break;
  }
  return symbol;
}

std::optional<OutlinedCode> outlined_code(std::string_view symbol) {
  std::optional<OutlinedCode> code;
  for (size_t dot = symbol.find('.'); dot != std::string_view::npos; dot = symbol.find('.', dot + 1)) {
    const std::string_view mark = symbol.substr(dot);
    const bool of_gcc = mark.starts_with("._omp_fn") || mark.starts_with("._omp_cpyfn");
    const bool of_clang = mark.starts_with(".omp_outlined") || mark.starts_with(".omp.reduction") ||
                          (dot == 0 && mark.starts_with(".omp"));
    if (of_gcc || of_clang) code = {code ? code->holder : symbol.substr(0, dot), label_of_outlined(mark)};
  }
  return code;
}

std::string_view without_processor(std::string_view symbol) {
  if (!symbol.starts_with("__")) return {};
  symbol.remove_prefix(symbol.starts_with("__ieee754_") ? sizeof "__ieee754" : 2);
  size_t end = std::string_view::npos;
  for (const std::string_view processor : kProcessors) end = std::min(end, symbol.find(processor));
  return end == std::string_view::npos ? std::string_view() : symbol.substr(0, end);
}

}  // namespace hperf::symbols
