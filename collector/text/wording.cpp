#include "collector/text/wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "collector/analysis/overview.h"
#include "collector/analysis/plumbing.h"
#include "collector/support/units.h"
#include "collector/symbols/names.h"
#include "collector/symbols/shown_name.h"

namespace hperf::text {

std::string duration(int64_t ns) { return format_duration(static_cast<double>(ns)); }

std::string bytes(int64_t count) { return format_bytes(static_cast<double>(count)); }

std::string share(int64_t part, int64_t whole) {
  return whole == 0 ? kMissing : format_percent(static_cast<double>(part) / static_cast<double>(whole));
}

std::string duration(std::optional<Amount> ns, bool estimated) {
  return format_value(Value::measured(ns, estimated), Unit::kNanoseconds);
}

std::string sampled_duration(int64_t ns) {
  return format_value({static_cast<Amount>(ns), Standing::kSampled}, Unit::kNanoseconds);
}

std::string place_text(const Profile& profile, const analysis::StackEntry& place) {
  const Function& function = profile.functions[place.function];
  const std::string where = subject_of(function, place.file, place.line).place;
  return brief_name(function) + (where.empty() ? "" : " (" + where + ")");
}

std::string brief_name(const Function& function) {
  constexpr size_t kLongestWholeName = 40;
  const std::string name = display_name(function);
  return name.size() > kLongestWholeName ? symbols::with_elided_template_arguments(name) : name;
}

Subject subject_of(const Function& function) { return subject_of(function, function.file, function.line); }

Subject subject_of(const Function& function, const std::string& file, int32_t line) {
  Subject subject{display_name(function),
                  symbols::short_location(file.empty() ? function.module : file, file.empty() ? 0 : line)};
  if (subject.name.find(subject.place) != std::string::npos &&
      (line > 0 || subject.name.starts_with(subject.place + "+")))
    subject.place.clear();
  if (function.kind == FunctionKind::kScope) subject.place = "(scope)";
  subject.brief = symbols::with_elided_template_arguments(subject.name);
  return subject;
}

std::string path_text(const Profile& profile, const std::vector<Index>& path) {
  constexpr size_t kEnds = 5;
  std::vector<std::string> names;
  for (size_t at = 0; at < path.size(); ++at) {
    if (at == kEnds && path.size() > 2 * kEnds + 1) {
      names.push_back("(" + format_count(static_cast<int64_t>(path.size() - 2 * kEnds)) + " more)");
      at = path.size() - kEnds;
    }
    names.push_back(brief_name(profile.functions[path[at]]));
  }
  return fmt::format("{}", fmt::join(names, " > "));
}

void print_omitted(size_t all, size_t shown, const char* noun, Terminal& out) {
  if (all <= shown) return;
  out.paragraph(fmt::format("and {}; --top 0 shows all",
                            count_of(static_cast<int64_t>(all - shown), std::string("more ") + noun)),
                Style::kFaint);
}

void print_estimate_legend(Terminal& out) {
  out.paragraph("estimated: every call was counted, but only some were timed", Style::kFaint, "~ ");
}

std::string open_path(const Profile& profile, const Thread& thread) {
  return path_text(profile, analysis::without_plumbing(profile, thread.open));
}

bool has_several_heaps(const Profile& profile) {
  return std::ranges::count_if(profile.processes, [](const Process& process) { return process.heap.has_value(); }) > 1;
}

std::string_view title_of(const Profile& profile, const Metric& metric) {
  const bool is_of_leaks = metric.heap_cost == &HeapCosts::leaks || metric.heap_cost == &HeapCosts::leaked_bytes;
  if (!is_of_leaks || !analysis::was_cut_short(profile)) return metric.name();
  return metric.unit == Unit::kBytes ? "live-bytes" : "live-blocks";
}

const char* leak_word(const Profile& profile) {
  return analysis::was_cut_short(profile) ? "still allocated" : "leaked";
}

}  // namespace hperf::text
