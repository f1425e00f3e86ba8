#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <map>

#include "collector/analysis/selection.h"
#include "collector/model/cpu.h"
#include "collector/support/error.h"
#include "collector/support/line_file.h"
#include "collector/symbols/shown_name.h"
#include "collector/text/table.h"
#include "collector/text/views.h"
#include "collector/text/wording.h"

namespace hperf::text {
namespace {

constexpr int32_t kLinesAround = 1;

struct SourceFile {
  std::vector<std::string> lines;
  std::string remark;
};

SourceFile read_source(const std::string& file, int64_t run_start_ns) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(file, error)) return {{}, "its source is not at " + file};
  const auto written = std::chrono::file_clock::to_sys(std::filesystem::last_write_time(file, error));
  const bool has_changed = written.time_since_epoch() > std::chrono::nanoseconds(run_start_ns);
  try {
    return {read_lines(file), has_changed ? "the file has changed since the run, so these may be other lines" : ""};
  } catch (const InputError& problem) {
    return {{}, problem.what()};
  }
}

std::string with_spaces_for_tabs(std::string line) {
  for (size_t at = 0; (at = line.find('\t', at)) != std::string::npos;) line.replace(at, 1, 4 - at % 4, ' ');
  return line;
}

// `hot` are of one function and one file.
void print_excerpt(const Profile& profile, const std::vector<const analysis::HotLine*>& hot, int64_t whole_ns,
                   Terminal& out) {
  const analysis::StackEntry& place = hot[0]->place;
  const Function& function = profile.functions[place.function];
  const SourceFile source = place.file.empty() ? SourceFile{{}, "it has no line information; build it with -g"}
                                               : read_source(place.file, profile.start_ns);
  std::map<int32_t, const analysis::HotLine*> shown;
  for (const analysis::HotLine* line : hot) {
    const int64_t last = std::min<int64_t>(int64_t{line->place.line} + kLinesAround, std::ssize(source.lines));
    for (int32_t number = std::max(1, line->place.line - kLinesAround); number <= last; ++number)
      shown.try_emplace(number);
    shown[line->place.line] = line;
  }

  const std::string where = symbols::short_location(place.file.empty() ? function.module : place.file, 0);
  out.heading(brief_name(function) + (where.empty() ? "" : ", in " + where));
  Table table({{""}, {""}, {""}}, "");
  int32_t before = 0;
  for (const auto& [number, line] : shown) {
    if (before != 0 && number > before + 1) table.add({{}, {}, {"...", Style::kFaint}}, {});
    before = number;
    const bool has_text = number >= 1 && number <= std::ssize(source.lines);
    table.add({{line != nullptr ? share(line->cpu_ns, whole_ns) : "", Style::kStrong},
               line != nullptr ? sampled_duration(line->cpu_ns) : "",
               {number != 0 ? std::to_string(number) : "", Style::kFaint}},
              {has_text ? with_spaces_for_tabs(source.lines[number - 1]) : ""});
  }
  table.print(out);
  if (!source.remark.empty()) out.paragraph(source.remark, Style::kFaint);
}

}  // namespace

void print_hot_lines(const Profile& profile, std::vector<analysis::HotLine> lines, size_t top, Terminal& out) {
  const size_t all = lines.size();
  analysis::keep_top(lines, top);
  std::vector<std::vector<const analysis::HotLine*>> excerpts;
  std::map<std::pair<Index, std::string>, size_t> positions;
  for (const analysis::HotLine& line : lines) {
    const auto [position, is_new] = positions.try_emplace({line.place.function, line.place.file}, excerpts.size());
    if (is_new) excerpts.emplace_back();
    excerpts[position->second].push_back(&line);
  }
  const int64_t whole_ns = cpu_totals(profile).own_ns();
  for (const auto& excerpt : excerpts) print_excerpt(profile, excerpt, whole_ns, out);
  out.gap();
  if (lines.empty()) out.paragraph("No sample landed there. A longer run gives more.");
  print_omitted(all, lines.size(), "line", out);
}

}  // namespace hperf::text
