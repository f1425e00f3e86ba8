#include "collector/cli/reading_actions.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "collector/analysis/names.h"
#include "collector/analysis/next_step.h"
#include "collector/analysis/plumbing.h"
#include "collector/analysis/worthy_files.h"
#include "collector/analysis/wrappers.h"
#include "collector/cli/check_action.h"
#include "collector/cli/output_path.h"
#include "collector/cli/page_actions.h"
#include "collector/exports/exports.h"
#include "collector/exports/json_output.h"
#include "collector/model/cpu.h"
#include "collector/page/budget.h"
#include "collector/support/error.h"
#include "collector/support/log.h"
#include "collector/support/output_file.h"
#include "collector/support/text.h"
#include "collector/support/units.h"

namespace hperf::cli {
namespace {

constexpr size_t kTopFunctions = 15;
constexpr size_t kTopLines = 12;
constexpr size_t kTopChanges = 8;
constexpr size_t kTopOfEach = 5;
constexpr size_t kTopGroups = 5;
constexpr size_t kTopOfGroup = 3;
constexpr size_t kCallsExamined =
    6'000'000;  // At least these, the longest, so that a job of many ranks fits in memory.

void print(const std::string& text) { write_file("-", text); }

std::vector<analysis::HotLine> find_hot_lines(const Profile& profile, const ReportRequest& request) {
  if (!is_sampled(profile))
    throw InputError("this run was not sampled, so it has no lines; run again without HPERF_SAMPLE=off");
  std::vector<analysis::HotLine> lines = analysis::hot_lines(profile, !request.json && !request.no_fold);
  const std::vector<bool> chosen =
      mask_of(profile, request.function.empty() ? analysis::select_functions(profile, request.selection)
                                                : analysis::require_functions(profile, request.function));
  std::erase_if(lines, [&](const analysis::HotLine& line) { return !chosen[line.place.function]; });
  return lines;
}

// What names the same run in another command, after a space.
std::string words_for_run(const ReadingRequest& request) {
  std::vector<std::string> words = request.paths;
  if (!request.load.run.empty()) words.insert(words.end(), {"--run", request.load.run});
  return words.empty() ? "" : " " + shell_join(words);
}

Profile load_heap(const std::vector<std::string>& paths, const input::LoadOptions& options) {
  Profile profile = load_run(paths, options);
  if (!profile.heap) throw InputError("this run did not record the heap; run again without HPERF_HEAP=off");
  return profile;
}

void look_through(Profile& profile, const std::vector<std::string>& wrappers) {
  for (const std::string& pattern : analysis::mark_wrappers(profile, wrappers))
    print_notice("--alloc-fn \"" + pattern + "\" matches no function");
}

// A snapshot holds one process, and the other side may be the whole finished run.
void show_growth(HeapRequest& request, const std::vector<std::string>& patterns) {
  if (!is_snapshot(request.paths[0])) std::swap(request.paths[0], request.paths[1]);
  Profile before = load_heap({request.paths[0]}, request.load);
  request.load.image = before.processes[0].image_id;
  Profile after = load_heap({request.paths[1]}, request.load);
  if (after.end_ns < before.end_ns) std::swap(before, after);
  analysis::mark_wrappers(before, request.wrappers);
  look_through(after, request.wrappers);
  analysis::excuse_leaks(before, patterns);
  analysis::excuse_leaks(after, patterns);
  if (request.json) {
    OutputFile out("-");
    exports::write_growth_json(after, analysis::site_growth(before, after, request.view.grouping), out);
    return out.commit();
  }
  text::Terminal out = text::Terminal::for_stdout();
  request.view.top = request.top.value_or(kTopFunctions);
  text::print_heap_growth(before, after, request.view, out);
  print(out.text());
}

void warn_of_thin_timeline(const Profile& profile, const Metric& metric) {
  const auto lacks_samples = [](const Thread& thread) {
    return thread.samples && std::ssize(thread.timeline.samples) < thread.samples->count / 2;
  };
  if (metric.source != Source::kSamples && is_thinned(profile))
    print_notice("the timeline leaves calls out, so sums made from it fall short; HPERF_EVENTS=all keeps every call");
  if (metric.source == Source::kSamples && std::ranges::any_of(profile.threads, lacks_samples))
    print_notice("the timeline has only some of the samples, so sums made from it fall short; other formats have all");
}

void warn_of_no_weight(const Profile& profile, const Metric& metric) {
  const bool lacks_calls = !has_timed_calls(profile) && (metric.source == Source::kCalls || metric.is_timed());
  const bool lacks_samples = metric.source == Source::kSamples && overall_costs(profile).samples == 0;
  if (!lacks_calls && !lacks_samples) return;
  const char* cure = overall_costs(profile).samples != 0 ? "; --metric cpu-ns weighs by samples"
                     : profile.heap                      ? "; --metric allocs weighs by the heap"
                                                         : "";
  print_notice(std::string(lacks_calls ? "no instrumented function ran, so there are no calls or times"
                                       : "the run used too little CPU time for a sample") +
               cure);
}

}  // namespace

std::vector<std::string> patterns_of(const Suppressions& suppressions) {
  std::vector<std::string> patterns = suppressions.patterns;
  for (const std::string& file : suppressions.files) {
    for (std::string& pattern : analysis::read_suppressions(file)) patterns.push_back(std::move(pattern));
  }
  return patterns;
}

void run_report(ReportRequest request) {
  const bool tree = request.tree || request.tree_view.inverted;
  if (request.json + request.threads + tree + !request.function.empty() > 1)
    throw InputError("give only one of --json, --threads, --tree and --function");
  if (request.lines && (request.threads || tree)) throw InputError("--lines goes with --json or --function, or alone");
  if (!tree && request.function.empty() && !request.tree_view.metric.empty())
    throw InputError("--metric goes with --tree, --inverted or --function; to order the table, use --sort");
  const std::vector<std::string> patterns = patterns_of(request.suppressions);
  request.load.thread_trees = request.threads;
  Profile profile = load_run(request.paths, request.load);
  const std::vector<analysis::HotLine> lines =
      request.lines ? find_hot_lines(profile, request) : std::vector<analysis::HotLine>();
  if (request.json) {
    std::vector<Index> functions = analysis::select_functions(profile, request.selection);
    analysis::keep_top(functions, request.top.value_or(0));
    Summary as_baseline = analysis::RunGauge(profile, patterns).summarize();
    as_baseline.options = shaping_options(request.load, patterns);
    as_baseline.lists_all_functions = request.selection.name.empty() && request.selection.file.empty() &&
                                      (request.top.value_or(0) == 0 || functions.size() < *request.top);
    return print(exports::summary_json(profile, functions, request.lines ? &lines : nullptr, &as_baseline));
  }
  analysis::excuse_leaks(profile, patterns);
  const std::vector<Index> chosen =
      request.function.empty() ? std::vector<Index>() : analysis::require_functions(profile, request.function);
  const bool asks_for_library =
      std::any_of(chosen.begin(), chosen.end(), [&](Index index) { return is_plumbing(profile.functions[index]); });
  const analysis::CallLines call_lines = analysis::find_call_lines(profile, chosen);
  if (!request.no_fold && !asks_for_library) analysis::hide_plumbing(profile);

  text::Terminal out = text::Terminal::for_stdout();
  const auto finish = [&] {
    text::print_next_step(analysis::next_step(profile, request.lines, words_for_run(request)), out);
    print(out.text());
  };
  if (!chosen.empty() && !request.lines) {
    text::print_callers_and_callees(profile, chosen, call_lines, request.tree_view.metric,
                                    request.top.value_or(kTopFunctions), out);
    return finish();
  }
  text::print_overview(profile, out);
  text::print_deadlocks(profile, analysis::find_deadlocks(profile), out);
  if (request.lines) {
    text::print_hot_lines(profile, lines, request.top.value_or(kTopLines), out);
  } else if (tree) {
    text::print_tree(profile, request.tree_view, out);
  } else if (request.threads) {
    text::print_threads(profile, request.selection, request.top.value_or(kTopOfEach), out);
  } else {
    text::print_functions(profile, request.selection, request.top.value_or(kTopFunctions), out);
  }
  finish();
}

void run_slow(SlowRequest request) {
  std::optional<int64_t> threshold;
  if (!request.over.empty()) {
    const std::optional<double> ns = parse_duration(request.over);
    if (!ns) throw InputError("--over takes a time such as 2.5ms, not \"" + request.over + "\"");
    threshold = std::llround(std::min(*ns, 9e18));
  }
  request.load.timelines = true;
  request.load.trim_threads = [](std::vector<Thread>& threads) {
    page::bound_threads(threads, {.calls = kCallsExamined, .heap_events = 0});
  };
  const Profile profile = load_run(request.paths, request.load);
  const analysis::SlowCalls slow =
      analysis::find_slow_calls(profile, analysis::require_functions(profile, request.function), threshold);
  if (!slow.function.timed())
    throw InputError(request.function + " was not timed; build it with -finstrument-functions");
  if (slow.function.costs.calls == 0)
    throw InputError("no call of " + request.function + " began while this process was recording");
  if (slow.on_timeline == 0)
    throw InputError("the timeline kept no call of " + request.function + "; run again with HPERF_EVENTS=all");
  if (request.json) return print(exports::slow_json(profile, slow));
  text::Terminal out = text::Terminal::for_stdout();
  const size_t calls = request.top.value_or(kTopOfGroup);
  text::print_slow_calls(profile, slow, {request.groups.value_or(calls == 0 ? 0 : kTopGroups), calls}, out);
  print(out.text());
}

void run_waits(const WaitsRequest& request) {
  const Profile profile = load_run(request.paths, request.load);
  if (!has_waits(profile)) throw InputError("this run did not record waits; run again without HPERF_WAITS=off");
  if (request.json) return print(exports::waits_json(profile));
  text::Terminal out = text::Terminal::for_stdout();
  text::print_waits(profile, {request.top.value_or(kTopChanges), request.stacks}, out);
  print(out.text());
}

void run_heap(HeapRequest request) {
  const std::vector<std::string> patterns = patterns_of(request.suppressions);
  request.view.grouping = request.by == "function" ? analysis::Grouping::kFunction
                          : request.by == "path"   ? analysis::Grouping::kPath
                                                   : analysis::Grouping::kLine;
  if (request.paths.size() == 2 && (is_snapshot(request.paths[0]) || is_snapshot(request.paths[1])))
    return show_growth(request, patterns);
  Profile profile = load_heap(request.paths, request.load);
  look_through(profile, request.wrappers);
  const analysis::ExcusedLeaks excused = analysis::excuse_leaks(profile, patterns);
  for (const std::string& pattern : excused.unused_patterns)
    print_notice("the suppression \"" + pattern + "\" matches no block that is still allocated");
  if (request.json) {
    OutputFile out("-");
    exports::write_heap_json(profile, analysis::group_sites(profile, request.view.grouping), excused, out);
    return out.commit();
  }
  text::Terminal out = text::Terminal::for_stdout();
  request.view.top = request.top.value_or(kTopOfGroup);
  text::print_heap(profile, excused, request.view, out);
  print(out.text());
}

void run_diff(DiffRequest request) {
  request.sides.paths = request.paths;
  Sides sides = load_sides(request.sides, request.load);
  for (Side* side : {&sides.before, &sides.after}) {
    for (Profile& profile : side->runs) {
      refuse_to_overwrite_input(request.output, profile);
      if (request.json) continue;
      analysis::excuse_leaks(profile, {});
      if (!request.no_fold) analysis::hide_plumbing(profile);
    }
  }
  const analysis::Diff diff = analysis::diff_profiles(sides.before.runs, sides.after.runs);
  if (request.json) return print(exports::diff_json(diff));
  if (request.html) return publish_diff(diff, sides, request.output);
  text::Terminal out = text::Terminal::for_stdout();
  text::print_diff(diff, sides.before.name, sides.after.name, request.top.value_or(kTopChanges), out);
  print(out.text());
}

void run_export(ExportRequest request) {
  const auto& formats = exports::export_formats();
  const exports::ExportFormat& format = *std::find_if(
      formats.begin(), formats.end(), [&](const exports::ExportFormat& one) { return one.name == request.format; });
  if (format.binary && request.output.empty() && isatty(STDOUT_FILENO) == 1)
    throw InputError(format.name + " is a binary format; give -o FILE");
  request.load.timelines = format.needs_timelines;
  request.load.thread_trees = format.needs_thread_trees;
  Profile profile = load_run(request.paths, request.load);
  refuse_to_overwrite_input(request.output, profile);
  if (!request.arguments) drop_arguments(profile);
  const bool has_only_samples = !has_timed_calls(profile) && is_sampled(profile);
  const Metric metric = require_path_metric(profile, !request.metric.empty() ? request.metric
                                                     : has_only_samples      ? "cpu-ns"
                                                                             : "self-ns");
  if (format.needs_timelines) warn_of_thin_timeline(profile, metric);
  if (format.has_one_metric) warn_of_no_weight(profile, metric);
  const Index deeper = add_marker(profile, "[deeper]");
  const exports::Export what{profile, metric, request.max_depth, deeper};
  OutputFile out(request.output);
  format.write(what, out);
  out.commit();
}

void run_suggest(const SuggestRequest& request) {
  const Profile profile = load_run(request.paths, request.load);
  text::Terminal out = text::Terminal::for_stdout();
  analysis::Exclusions exclusions;
  if (overall_costs(profile).calls > 0) {
    const analysis::Suggestion suggestion = analysis::suggest_instrumentation(profile);
    exclusions = suggestion.exclusions;
    text::print_suggestion(profile, suggestion, request.top.value_or(kTopChanges), out);
  } else {
    const std::vector<Index> leaders = analysis::leaders_of_worthy_files(profile);
    if (leaders.empty()) {
      throw InputError(
          "no instrumented function ran, and no samples lie in code with a known source; build with -g, or with "
          "-finstrument-functions -g, and run again");
    }
    exclusions = analysis::exclude_other_files(profile, leaders);
    text::print_worthy_files(profile, leaders, exclusions, out);
  }
  print(request.flags_for.empty()      ? out.text()
        : request.flags_for == "gcc"   ? analysis::gcc_flags(exclusions) + "\n"
        : request.flags_for == "cmake" ? analysis::cmake_arguments(exclusions) + "\n"
                                       : analysis::clang_flags() + "\n");
}

}  // namespace hperf::cli
