#include "collector/support/line_file.h"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "collector/support/error.h"
#include "collector/support/text.h"
#include "collector/support/units.h"

namespace hperf {
inline namespace support {
namespace {

// A "#" is part of a name inside a word, as in `{lambda()#1}`, and where it numbers a namesake, as in `f #2 calls=1`.
size_t start_of_comment(const std::string& line) {
  const std::string spaced = " " + line;
  const size_t mark = spaced.find(" #");
  if (mark == 0 || mark == std::string::npos) return mark;
  const size_t equals = line.find('=');
  const bool numbers =
      std::isdigit(static_cast<unsigned char>(line[mark + 1])) != 0 && equals > mark && equals < line.size();
  return numbers ? spaced.find(" #", mark + 1) : mark;
}

}  // namespace

std::vector<std::string> read_lines(const std::filesystem::path& path, size_t max_bytes) {
  const auto failure = [&](const std::string& cause) {
    return InputError("cannot read " + path.string() + ": " + cause);
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "re"), std::fclose);
  if (!file) throw failure(std::strerror(errno));
  const auto bytes = std::make_unique_for_overwrite<char[]>(max_bytes + 1);
  std::string_view rest(bytes.get(), std::fread(bytes.get(), 1, max_bytes + 1, file.get()));
  if (std::ferror(file.get()) != 0) throw failure(std::strerror(errno));
  if (rest.size() > max_bytes) throw failure("it is larger than the limit of " + format_bytes(double(max_bytes)));

  if (rest.starts_with("\xef\xbb\xbf")) rest.remove_prefix(3);
  std::vector<std::string> lines;
  while (!rest.empty()) {
    if (lines.size() == kMaxTextFileLines)
      throw failure("it has more lines than the limit of " + format_count(kMaxTextFileLines));
    const size_t end = std::min(rest.find_first_of("\r\n"), rest.size());
    lines.emplace_back(rest.substr(0, end));
    rest.remove_prefix(std::min(rest.size(), end + (rest.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
  return lines;
}

std::vector<Rule> read_rules(const std::filesystem::path& path) {
  std::vector<Rule> rules;
  int number = 0;
  for (std::string& line : read_lines(path)) {
    ++number;
    line = trim(line);
    std::replace(line.begin(), line.end(), '\t', ' ');
    const std::string_view text = trim(std::string_view(line).substr(0, start_of_comment(line)));
    if (!text.empty()) rules.push_back({std::string(text), path.string() + ":" + std::to_string(number)});
  }
  return rules;
}

}  // namespace support
}  // namespace hperf
