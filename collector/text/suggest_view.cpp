#include <fmt/format.h>

#include "collector/analysis/overhead.h"
#include "collector/support/units.h"
#include "collector/text/views.h"
#include "collector/text/wording.h"

namespace hperf::text {
namespace {

void print_calls(const Profile& profile, std::vector<Index> functions, size_t top, Terminal& out) {
  const size_t all = functions.size();
  analysis::keep_top(functions, top);
  Table table({{"calls"}, {"each"}}, "function");
  for (const Index index : functions) {
    const Function& function = profile.functions[index];
    table.add({format_count(function.costs.calls),
               function.too_short ? "tiny"
                                  : duration(function.costs.total_ns / function.costs.calls, function.costs.estimated)},
              subject_of(function));
  }
  table.print(out);
  print_omitted(all, functions.size(), "function", out);
}

// Never wrapped, so that it can be copied.
void print_flags(const std::string& flags, Terminal& out) {
  out.write("  " + flags, Style::kGood);
  out.end_line();
}

void print_gcc_flags(const analysis::Exclusions& exclusions, Terminal& out) {
  constexpr size_t kMostRepeated = 10;
  print_flags(analysis::gcc_flags(exclusions), out);
  if (exclusions.files.size() + exclusions.names.size() > kMostRepeated)
    return out.paragraph("In CMake, give hperf_instrument what `hperf suggest --flags cmake` prints.");
  const std::string arguments = analysis::cmake_arguments(exclusions);
  out.paragraph("or, in CMake:");
  print_flags(fmt::format("hperf_instrument(TARGET{}{})", arguments.empty() ? "" : " ", arguments), out);
}

}  // namespace

void print_suggestion(const Profile& profile, const analysis::Suggestion& suggestion, size_t top, Terminal& out) {
  const auto cost_of = [&](int64_t calls) {
    return format_duration(static_cast<double>(calls) * suggestion.call_cost_ns);
  };
  out.paragraph(fmt::format("The hooks of {} cost {}, beside the program's own {}.", count_of(suggestion.calls, "call"),
                            cost_of(suggestion.calls), analysis::describe_own_time(profile, suggestion.program_ns)));
  if (suggestion.filtered_calls > 0) {
    out.paragraph(fmt::format("Those of {} cost up to {} more. For flags that drop these too, record without filters.",
                              count_of(suggestion.filtered_calls, "filtered call"), cost_of(suggestion.filtered_calls)),
                  Style::kWarning);
  }
  if (analysis::is_mostly_scopes(profile)) out.paragraph("Most are scopes, which no flag drops.", Style::kWarning);
  if (suggestion.dropped.empty() && suggestion.unnameable.empty())
    return out.paragraph("No recorded function is both hot and tiny, so there is nothing worth leaving out.");

  if (!suggestion.dropped.empty()) {
    out.heading("With gcc, build with");
    print_gcc_flags(suggestion.exclusions, out);
    out.paragraph("Keep any other exclusions that the build has: gcc adds repeated lists together.");
    out.paragraph(fmt::format("Estimated saving: {} of the calls and {} of hooks, which leaves {}.",
                              share(suggestion.dropped_calls, suggestion.calls), cost_of(suggestion.dropped_calls),
                              cost_of(suggestion.calls - suggestion.dropped_calls)));
  }
  out.heading("With clang, which has no such lists, build with");
  print_flags(analysis::clang_flags(), out);
  out.paragraph(fmt::format(
      "Estimated saving, if the build lacks it: up to {} of hooks, as far as the tiny functions are inlined.",
      cost_of(suggestion.tiny_calls)));
  if (!suggestion.dropped.empty()) {
    out.heading("Left out by gcc's flags; their time will count for their callers");
    print_calls(profile, suggestion.dropped, top, out);
  }
  if (!suggestion.unnameable.empty()) {
    out.heading("No flag drops these alone; mark them __attribute__((no_instrument_function))");
    print_calls(profile, suggestion.unnameable, top, out);
  }
}

void print_worthy_files(const Profile& profile, const std::vector<Index>& leaders,
                        const analysis::Exclusions& exclusions, Terminal& out) {
  constexpr size_t kMostListed = 40;
  out.heading("Worth exact calls, by the CPU time of their largest function with its callees");
  Table table({{"cpu"}, {"share"}, {"function", 1, true}}, "file");
  const int64_t whole_ns = overall_costs(profile).cpu_self_ns;
  for (const Index leader : leaders) {
    const Function& function = profile.functions[leader];
    table.add({sampled_duration(function.cpu_total_ns), share(function.cpu_total_ns, whole_ns), brief_name(function)},
              {function.file});
  }
  table.print(out);
  out.heading("With clang, compile just these files with");
  print_flags(analysis::clang_flags(), out);
  out.heading("With gcc, compile these files or all with");
  if (exclusions.files.size() <= kMostListed) {
    print_gcc_flags(exclusions, out);
  } else {
    print_flags("$(hperf suggest --flags gcc)", out);
    out.paragraph(fmt::format("That lists {} to leave out; --flags cmake prints them for hperf_instrument.",
                              count_of(std::ssize(exclusions.files), "file")));
  }
  out.gap();
  out.paragraph(
      "Samples cannot tell which of their functions are tiny. Record the new build with HPERF_TIMING=lean, "
      "or ask `hperf suggest` again about a run of it.");
}

}  // namespace hperf::text
