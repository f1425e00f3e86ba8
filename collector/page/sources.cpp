#include "collector/page/sources.h"

#include <sys/stat.h>

#include <fstream>
#include <string_view>

namespace hperf {
namespace {

// Reports do not say where a function ends. The page finds that within these lines.
constexpr int32_t kFunctionLines = 60;
constexpr int32_t kContextLines = 2;
constexpr size_t kMaxLines = 100'000;
constexpr size_t kMaxLineBytes = 300;
constexpr off_t kMaxFileBytes = off_t{64} << 20;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

}  // namespace

void SourceReader::want_function(const std::string& file, int32_t line) { want(file, line, kFunctionLines); }

void SourceReader::want_line(const std::string& file, int32_t line) { want(file, line, kContextLines); }

void SourceReader::want(const std::string& file, int32_t line, int32_t lines_after) {
  if (file.empty() || line <= 0 || wanted_lines_ >= kMaxLines) return;
  std::set<int64_t>& lines = wanted_[file];
  for (int64_t number = line - kContextLines; number <= int64_t{line} + lines_after; ++number) {
    wanted_lines_ += lines.insert(number).second;
  }
}

std::map<std::string, SourceText> SourceReader::read(int64_t run_start_ns) const {
  std::map<std::string, SourceText> sources;
  for (const auto& [path, numbers] : wanted_) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    if (status.st_size == 0 || status.st_size > kMaxFileBytes) continue;
    SourceText& source = sources[path];
    source.changed = status.st_mtim.tv_sec > run_start_ns / 1'000'000'000;
    std::ifstream file(path);
    std::string line;
    for (int32_t number = 1; number <= *numbers.rbegin() && std::getline(file, line); ++number) {
      if (!numbers.contains(number)) continue;
      if (line.starts_with(kByteOrderMark)) line.erase(0, kByteOrderMark.size());
      if (line.ends_with('\r')) line.pop_back();
      source.lines[number] = line.size() > kMaxLineBytes ? line.substr(0, kMaxLineBytes) + "…" : line;
    }
  }
  return sources;
}

}  // namespace hperf
