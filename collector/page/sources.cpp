#include "collector/page/sources.h"

#include <sys/stat.h>

#include <vector>

#include "collector/page/excerpts.h"
#include "collector/support/error.h"
#include "collector/support/line_file.h"

namespace hperf::page {
namespace {

constexpr size_t kMaxExcerpts = 5'000;
constexpr size_t kMaxLineBytes = 300;
constexpr off_t kMaxFileBytes = off_t{64} << 20;

// The page is still of use without a file's text.
std::vector<std::string> lines_or_none(const std::string& path) {
  try {
    return read_lines(path, kMaxFileBytes);
  } catch (const InputError&) {
    return {};
  }
}

void copy_excerpt(const std::vector<std::string>& lines, Excerpt excerpt, SourceText& source) {
  for (size_t at = excerpt.first; at <= excerpt.last; ++at) {
    const std::string& line = lines[at];
    source.lines[static_cast<int32_t>(at + 1)] =
        line.size() > kMaxLineBytes ? line.substr(0, kMaxLineBytes) + "…" : line;
  }
}

}  // namespace

void SourceReader::want_function(const std::string& file, int32_t line) {
  if (!file.empty() && line > 0 && excerpts_ < kMaxExcerpts) excerpts_ += wanted_[file].functions.insert(line).second;
}

void SourceReader::want_line(const std::string& file, int32_t line) {
  if (!file.empty() && line > 0 && excerpts_ < kMaxExcerpts) excerpts_ += wanted_[file].lines.insert(line).second;
}

std::set<std::string> SourceReader::present_files() const {
  std::set<std::string> files;
  for (const auto& [path, wanted] : wanted_) {
    struct stat status {};
    if (stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
        status.st_size <= kMaxFileBytes) {
      files.insert(path);
    }
  }
  return files;
}

std::map<std::string, SourceText> SourceReader::read(const std::set<std::string>& files, int64_t run_start_ns) const {
  std::map<std::string, SourceText> sources;
  for (const std::string& path : files) {
    SourceText& source = sources[path];
    struct stat status {};
    source.changed = stat(path.c_str(), &status) == 0 && status.st_mtim.tv_sec > run_start_ns / 1'000'000'000;
    const std::vector<std::string> lines = lines_or_none(path);
    const Wanted& wanted = wanted_.at(path);
    for (const int32_t number : wanted.functions) {
      if (static_cast<size_t>(number) > lines.size()) break;
      const Excerpt excerpt = function_excerpt(lines, number - 1);
      copy_excerpt(lines, excerpt, source);
      source.function_ends[number] = static_cast<int32_t>(excerpt.last + 1);
    }
    for (const int32_t number : wanted.lines) {
      if (static_cast<size_t>(number) <= lines.size()) copy_excerpt(lines, line_excerpt(lines, number - 1), source);
    }
  }
  return sources;
}

}  // namespace hperf::page
