// A run's page, put together from its parts.
#include <algorithm>
#include <utility>

#include "collector/analysis/leaks.h"
#include "collector/analysis/overhead.h"
#include "collector/analysis/overview.h"
#include "collector/analysis/plumbing.h"
#include "collector/analysis/selection.h"
#include "collector/page/budget.h"
#include "collector/page/data.h"
#include "collector/page/page.h"
#include "collector/page/provenance.h"
#include "collector/support/log.h"
#include "collector/support/text.h"
#include "collector/support/units.h"

namespace hperf::page {
namespace {

Json process_data(const Profile& profile, const Process& process) {
  return {{"program", process.program},
          {"host", process.host},
          {"pid", or_null(process.pid)},
          {"rank", or_null(process.rank)},
          {"start", process.start_ns - profile.start_ns},
          {"end", process.end_ns - profile.start_ns},
          {"ending", analysis::describe_ending(process.ending)},
          {"abrupt", analysis::ended_abruptly(process.ending)},
          {"endKnown", process.ending.kind != EndingKind::kKilled},
          {"endingThread", or_null(process.ending.thread_id)},
          {"heap", process_heap_data(profile, process)}};
}

Json counter_data(const Counter& counter) { return {{"name", counter.name}, {"multiplexed", counter.multiplexed}}; }

Json tick_data(const Tick& tick) {
  return {{"tag", tick.tag},
          {"count", tick.count},
          {"total", tick.total_ns},
          {"min", or_null(tick.shortest_ns())},
          {"max", or_null(tick.longest_ns())}};
}

Json sources_data(const Profile& profile, SourceReader& reader, const PageOptions& options) {
  for (const Index index : analysis::select_functions(profile, {})) {
    const Function& function = profile.functions[index];
    if (!is_plumbing(function)) reader.want_function(function);
  }
  std::set<std::string> files = reader.present_files();
  if (const std::set<std::string> foreign = take_foreign_files(files, profile, options.source_folders);
      !foreign.empty()) {
    print_notice("left out " + count_of(static_cast<int64_t>(foreign.size()), "source file") + ", such as " +
                 *foreign.begin() +
                 ": the program that ran is not on this machine as it was, to show that they are its own; "
                 "--source FOLDER takes them");
  }
  Json data = Json::object();
  for (const auto& [path, source] : reader.read(files)) {
    Json lines = Json::object();
    for (const auto& [number, text] : source.lines) lines[std::to_string(number)] = text;
    Json ends = Json::object();
    for (const auto& [first, last] : source.function_ends) ends[std::to_string(first)] = last;
    data[path] = {{"lines", std::move(lines)},
                  {"functionEnds", std::move(ends)},
                  {"cutFunctions", source.cut_functions},
                  {"changed", source.changed}};
  }
  return data;
}

std::vector<std::string> all_remarks(const Profile& profile) {
  std::vector<std::string> sentences = analysis::remarks(profile);
  sentences.insert(sentences.end(), profile.warnings.begin(), profile.warnings.end());
  return sentences;
}

}  // namespace

std::string run_page(Profile profile, const std::string& title, const PageOptions& options) {
  fit_threads(profile.threads, {});
  const Process& first = first_process(profile);
  SourceReader sources(profile);
  const NodeFinder nodes(profile);
  const std::vector<Metric> metrics = function_metrics(profile);
  Json data = {
      {"kind", "run"},
      {"metrics", metrics_data({metrics.begin(), metrics.end()}, analysis::was_cut_short(profile))},
      {"command", first.command.empty() ? title : shell_join(first.command)},
      {"startedMs", profile.start_ns / 1'000'000},
      {"duration", profile.end_ns - profile.start_ns},
      {"raw", profile.raw},
      {"snapshot", profile.snapshot},
      {"overhead", or_null(analysis::overhead_ns(profile))},
      {"processCount", analysis::process_count(profile)},
      {"firstProcess", &first - profile.processes.data()},
      {"remarks", all_remarks(profile)},
      {"processes", column(profile.processes, [&](const Process& item) { return process_data(profile, item); })},
      {"threads", threads_data(profile, nodes)},
      {"samples", samples_data(profile, nodes)},
      {"waits", waits_data(profile, nodes, sources)},
      {"full", totals_data(profile)},
      {"folded", nullptr},
      {"counters", column(profile.counters, counter_data)},
      {"heap", heap_data(profile, sources)},
      {"blocks", blocks_data(profile)},
      {"ticks", column(profile.ticks, tick_data)}};
  const bool has_plumbing = std::ranges::any_of(profile.functions, is_plumbing);
  Json folded_lines = has_plumbing ? lines_data(profile, true, sources) : Json();
  data["full"]["lines"] = lines_data(profile, false, sources);
  data["sources"] = options.source_text ? sources_data(profile, sources, options) : Json();
  if (has_plumbing) {
    // As `hperf report` does for its tables.
    analysis::excuse_leaks(profile, {});
    const analysis::NodeMoves moves = analysis::hide_plumbing(profile);
    data["folded"] = totals_data(profile);
    data["folded"]["lines"] = std::move(folded_lines);
    data["folded"]["moves"] = {{"costs", moves.costs}, {"samples", moves.samples}};
  }
  // Last, because folding adds a function.
  data["functions"] = functions_data(profile);
  return render_document(data);
}

}  // namespace hperf::page
