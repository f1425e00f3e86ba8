#include "collector/analysis/gcc_lists.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "collector/support/text.h"

namespace hperf::analysis {

std::string plain_end(const std::string& text, std::string_view also_allowed) {
  const std::string letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:";
  return text.substr(text.find_last_not_of(letters + std::string(also_allowed)) + 1);
}

// A lambda, or a member of a local class, is spelt with the parameters of the functions around it, and these with the
// typedefs of the source, of which a signature knows nothing.
std::string widest_spelling(const Function& function) {
  const std::string& signature = function.signature;
  size_t end = signature.rfind(')');
  for (int depth = 0; end != std::string::npos; --end) {
    depth += signature[end] == ')' ? 1 : signature[end] == '(' ? -1 : 0;
    if (depth == 0) break;
  }
  const std::string_view scopes = std::string_view(signature).substr(0, end);
  const auto count_in = [](std::string_view text) { return std::ranges::count(text, '('); };
  if (count_in(scopes) <= count_in(function.name)) return function.name;
  return fmt::format("{} {} long unsigned int size_t std::string", function.name, scopes);
}

std::string gcc_flags(const Exclusions& exclusions) {
  std::string flags = "-finstrument-functions";
  if (!exclusions.files.empty())
    flags += fmt::format(" -finstrument-functions-exclude-file-list={}", fmt::join(exclusions.files, ","));
  if (!exclusions.names.empty())
    flags += fmt::format(" -finstrument-functions-exclude-function-list={}", fmt::join(exclusions.names, ","));
  return flags;
}

std::string clang_flags() { return "-finstrument-functions-after-inlining"; }

std::string cmake_arguments(const Exclusions& exclusions) {
  std::vector<std::string> words = exclusions.files;
  // hperf_instrument leaves these out by itself.
  std::erase_if(words, [](const std::string& part) {
    return std::count(std::begin(kSystemFolders), std::end(kSystemFolders), part) != 0 || part == "/usr/lib/gcc";
  });
  if (!words.empty()) words.insert(words.begin(), "EXCLUDE_FILES");
  if (!exclusions.names.empty()) words.emplace_back("EXCLUDE_FUNCTIONS");
  words.insert(words.end(), exclusions.names.begin(), exclusions.names.end());
  return join(words, " ");
}

}  // namespace hperf::analysis
