#include "collector/page/sources.h"

#include <sys/stat.h>

#include <algorithm>
#include <ratio>
#include <utility>
#include <vector>

#include "collector/page/excerpts.h"
#include "collector/support/error.h"
#include "collector/support/line_file.h"

namespace hperf::page {
namespace {

constexpr size_t kMaxFunctions = 5'000;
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

// Seconds and nanoseconds, which no file's time can overflow.
using FileTime = std::pair<int64_t, int64_t>;

// The end of time if it is not there.
FileTime time_written(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return {INT64_MAX, 0};
  return {status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

}  // namespace

void SourceReader::want_function(const Function& function) {
  if (function.file.empty() || function.line <= 0 || functions_ >= kMaxFunctions) return;
  Wanted& wanted = wanted_[function.file];
  functions_ += wanted.functions.insert(function.line).second;
  wanted.modules.insert(function.module);
}

void SourceReader::want_line(const analysis::StackEntry& place) {
  if (place.file.empty() || place.line <= 0) return;
  Wanted& wanted = wanted_[place.file];
  wanted.lines.insert(place.line);
  wanted.modules.insert(profile_.functions[place.function].module);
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

std::map<std::string, SourceText> SourceReader::read(const std::set<std::string>& files) const {
  std::map<std::string, SourceText> sources;
  for (const std::string& path : files) {
    SourceText& source = sources[path];
    const Wanted& wanted = wanted_.at(path);
    FileTime built{profile_.start_ns / std::nano::den, profile_.start_ns % std::nano::den};
    for (const std::string& module : wanted.modules) built = std::min(built, time_written(module));
    source.changed = time_written(path) > built;
    const std::vector<std::string> lines = lines_or_none(path);
    for (const int32_t number : wanted.functions) {
      if (static_cast<size_t>(number) > lines.size()) break;
      const Excerpt excerpt = function_excerpt(lines, number - 1);
      copy_excerpt(lines, excerpt, source);
      source.function_ends[number] = static_cast<int32_t>(excerpt.last + 1);
      if (excerpt.cut) source.cut_functions.insert(number);
    }
    for (const int32_t number : wanted.lines) {
      if (static_cast<size_t>(number) <= lines.size()) copy_excerpt(lines, line_excerpt(lines, number - 1), source);
    }
  }
  return sources;
}

}  // namespace hperf::page
