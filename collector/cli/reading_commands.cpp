#include "collector/cli/reading_commands.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "collector/cli/check_action.h"
#include "collector/cli/choices.h"
#include "collector/cli/page_actions.h"
#include "collector/cli/reading_actions.h"
#include "collector/exports/exports.h"
#include "collector/support/error.h"

namespace hperf::cli {
namespace {

constexpr const char* kRunsHelp = "Run folders or report files; by default the newest run under ./hperf-out/";

CLI::Option* add_text(CLI::App& command, const char* flag, const char* kind, std::string& value, const char* help) {
  return command.add_option(flag, value, help)->type_name(kind);
}

std::vector<std::string> metric_names(bool (MetricDefinition::*wanted)() const, bool as_keys) {
  std::vector<std::string> names;
  for (const MetricDefinition& metric : metric_table()) {
    if ((metric.*wanted)()) names.emplace_back(as_keys ? metric.key : metric.name());
  }
  return names;
}

std::vector<std::string> sort_keys() {
  std::vector<std::string> keys = metric_names(&MetricDefinition::describes_functions, false);
  keys.emplace_back("name");
  return keys;
}

std::vector<std::string> path_metric_keys() {
  std::vector<std::string> keys = metric_names(&MetricDefinition::adds_up, true);
  for (std::string& key : keys) {
    if (const std::string_view synonym = find_definition(key)->synonym; !synonym.empty()) key = synonym;
  }
  return keys;
}

std::string budget_footer() {
  std::string names;
  for (const MetricDefinition& metric : metric_table()) names.append(metric.name()).append(", ");
  return "Metrics: " + names + "or a counter. Those of the heap can include callees, as in total-allocs.";
}

// The help lists the names, after `lead`. Whether a run has the one that is given is known only once it is read.
void add_name_or_counter(CLI::App& command, const char* flag, const char* kind, std::string& value,
                         const std::string& lead, const std::vector<std::string>& names) {
  const std::string help = fmt::format("{}{} or a counter", lead, fmt::join(names, ", "));
  offer_choices(add_text(command, flag, kind, value, help.c_str()), names);
}

// Takes one value each time, so that the run can follow it.
CLI::Option* add_repeated(CLI::App& command, const char* flag, const char* kind, std::vector<std::string>& values,
                          const char* help) {
  return command.add_option(flag, values, help)->type_name(kind)->allow_extra_args(false);
}

CLI::Validator at_least(int least) {
  const auto check = [least](const std::string& text) {
    int value = 0;
    return CLI::detail::lexical_cast(text, value) && value >= least
               ? ""
               : "takes a whole number from " + std::to_string(least) + ", not " + text;
  };
  return {check, ""};
}

void add_filters(CLI::App& command, ReadingRequest& request) {
  add_text(command, "--thread", "ID|NAME", request.load.thread, "Read only these threads; a name may have wildcards");
  add_text(command, "--process", "PID|NAME", request.load.process, "Read only these processes");
  command.add_option("--rank", request.load.rank, "Read only this MPI or Slurm rank")->type_name("N");
}

void add_runs(CLI::App& command, ReadingRequest& request) {
  command.add_option("runs", request.paths, kRunsHelp)->type_name("PATH");
  add_text(command, "--run", "ID", request.load.run, "Of a folder's runs, read this one instead of the newest");
  add_filters(command, request);
}

void add_since(CLI::App& command, ReadingRequest& request) {
  add_repeated(command, "--since", "SNAPSHOT", request.load.since, "Count only what happened after this snapshot");
}

void add_raw(CLI::App& command, ReadingRequest& request) {
  command.add_flag("--raw", request.load.raw, "Leave the profiler's own cost in the times");
}
CLI::Option* add_json(CLI::App& command, ReadingRequest& request) {
  return command.add_flag("--json", request.json, "Print JSON");
}

void add_top(CLI::App& command, ReadingRequest& request) {
  command.add_option("-n,--top", request.top, "Show this many rows of each table; 0 shows all")
      ->type_name("N")
      ->check(at_least(0));
}

void add_no_fold(CLI::App& command, bool& no_fold) {
  command.add_flag("--no-fold", no_fold, "Show the standard library's functions apart from their callers");
}

void add_arguments(CLI::App& command, bool& arguments) {
  command.add_flag("--arguments", arguments, "Keep the program's arguments, with secrets masked");
}

void add_suppressions(CLI::App& command, Suppressions& suppressions) {
  add_repeated(command, "--suppress", "PATTERN", suppressions.patterns,
               "Ignore leaks with this function, file or library on their stack");
  add_repeated(command, "--suppressions", "FILE", suppressions.files,
               "Read such patterns from a file, one leak:PATTERN a line");
}

void add_report(CLI::App& app) {
  auto request = std::make_shared<ReportRequest>();
  CLI::App& command = *app.add_subcommand("report", "Show how a run ended and where its time and memory went");
  add_top(command, *request);
  add_name_or_counter(command, "-s,--sort", "KEY", request->selection.sort, "", sort_keys());
  add_text(command, "--name", "PATTERN", request->selection.name, "List only functions with this in their name");
  add_text(command, "--file", "PATTERN", request->selection.file, "List only functions with this in their source path");
  command.add_flag("--lines", request->lines, "Show the source lines that take the most CPU time");
  command.add_flag("--threads", request->threads, "Show each thread's functions");
  command.add_flag("--tree", request->tree, "Show the call tree from the top down");
  command.add_flag("--inverted", request->tree_view.inverted,
                   "Show the call tree from each function up to its callers");
  add_text(command, "--function", "NAME", request->function, "Show one function's callers and callees");
  add_json(command, *request);
  add_name_or_counter(command, "--metric", "METRIC", request->tree_view.metric,
                      "What a tree or the callers show: ", path_metric_keys());
  command.add_option("--min-percent", request->tree_view.min_percent, "Leave smaller paths out of a tree (default 1)")
      ->type_name("P")
      ->check(CLI::Range(0.0, 100.0).description(""));
  command.add_option("--max-depth", request->tree_view.max_depth, "Cut a tree at this depth (default 32)")
      ->type_name("N")
      ->check(CLI::Range(1, 1000).description(""));
  add_no_fold(command, request->no_fold);
  add_suppressions(command, request->suppressions);
  add_raw(command, *request);
  add_since(command, *request);
  add_runs(command, *request);
  command.callback([request] { run_report(*request); });
}

void add_view(CLI::App& app) {
  auto request = std::make_shared<ViewRequest>();
  CLI::App& command = *app.add_subcommand("view", "Write a run as one HTML page, and open it");
  add_text(command, "-o,--output", "FILE", request->output, "Only write the page, to this file");
  CLI::Option* no_source =
      command.add_flag("--no-source", request->no_source, "Leave source text out, for a page that will be shared");
  command.add_option("--source", request->source_folders, "Show source from this folder, wherever the run was made")
      ->type_name("FOLDER")
      ->allow_extra_args(false)
      ->check(CLI::ExistingDirectory.description(""))
      ->excludes(no_source);
  add_arguments(command, request->arguments);
  add_raw(command, *request);
  add_since(command, *request);
  add_runs(command, *request);
  command.callback([request] { run_view(*request); });
}

void add_slow(CLI::App& app) {
  auto request = std::make_shared<SlowRequest>();
  CLI::App& command = *app.add_subcommand("slow", "List a function's slowest calls, grouped by why they were slow");
  add_text(command, "function", "NAME", request->function, "A function or scope")->required();
  add_text(command, "--over", "TIME", request->over,
           "What counts as slow, such as 5ms; by default twice a typical call");
  command.add_option("--groups", request->groups, "Show this many reasons (default 5); 0 shows all")
      ->type_name("N")
      ->check(at_least(0));
  add_top(command, *request);
  add_json(command, *request);
  add_raw(command, *request);
  add_since(command, *request);
  add_runs(command, *request);
  command.callback([request] { run_slow(*request); });
}

void add_waits(CLI::App& app) {
  auto request = std::make_shared<WaitsRequest>();
  CLI::App& command = *app.add_subcommand("waits", "Show who waited, for what, and who kept them waiting");
  command.add_flag("--stacks", request->stacks, "Show each row's longest stack");
  add_top(command, *request);
  add_json(command, *request);
  add_since(command, *request);
  add_runs(command, *request);
  command.callback([request] { run_waits(*request); });
}

void add_heap(CLI::App& app) {
  auto request = std::make_shared<HeapRequest>();
  CLI::App& command = *app.add_subcommand(
      "heap", "Show lost blocks, the peak, allocations and mappings, or what grew between two snapshots");
  require_choice(command.add_option("--by", request->by, "Sum by source line (site), by function, or by call path"),
                 {"site", "function", "path"});
  command.add_flag("--stacks", request->view.stacks, "Show each row's largest stack");
  command.add_flag("--sizes", request->view.sizes, "Show how many blocks there were of each size");
  add_repeated(command, "--alloc-fn", "PATTERN", request->wrappers, "Give this function's allocations to its callers");
  add_suppressions(command, request->suppressions);
  add_top(command, *request);
  add_json(command, *request);
  add_runs(command, *request);
  command.callback([request] { run_heap(*request); });
}

void add_diff(CLI::App& app) {
  auto request = std::make_shared<DiffRequest>();
  CLI::App& command = *app.add_subcommand("diff", "Compare two runs, by default the last two");
  command.add_option("runs", request->paths, "The run before and the run after, or one folder that holds both")
      ->type_name("PATH");
  command.add_option("--before", request->sides.before, "Several runs from before, to tell change from noise")
      ->type_name("PATH");
  command.add_option("--after", request->sides.after, "Several runs from after")->type_name("PATH");
  command.add_flag("--all-runs", request->sides.all_runs, "Take every run in each side's folder, not only the newest");
  add_top(command, *request);
  CLI::Option* html = command.add_flag("--html", request->html, "Write the comparison as one HTML page, and open it");
  add_text(command, "-o,--output", "FILE", request->output, "Only write the page, to this file")->needs(html);
  add_json(command, *request)->excludes(html);
  add_no_fold(command, request->no_fold);
  add_raw(command, *request);
  add_filters(command, *request);
  command.callback([request] { run_diff(*request); });
}

void add_check(CLI::App& app) {
  auto request = std::make_shared<CheckRequest>();
  CLI::App& command = *app.add_subcommand("check", "Exit with 1 if a run passes a budget");
  command.footer(budget_footer());
  add_repeated(command, "-b,--budget", "BUDGET", request->budgets,
               "[FUNCTION] METRIC=LIMIT..., such as 'parse p99=2ms allocs=100' or leaked-bytes=0");
  add_repeated(command, "--budgets", "FILE", request->budget_files, "Read budgets from a file, one a line");
  CLI::Option* baseline = add_repeated(command, "--baseline", "PATH", request->baselines,
                                       "The run, or its `report --json`, that limits such as calls=+10% refer to");
  add_text(command, "--max-growth", "PERCENT", request->max_growth,
           "How far the whole run's calls and heap figures may pass the baseline's, such as 10%")
      ->needs(baseline);
  command.add_flag("--no-source-budgets", request->no_source_budgets,
                   "Ignore comments such as // hperf: budget_ns=50000");
  add_repeated(command, "--source", "FOLDER", request->sources.folders,
               "Look for such comments here if the source has moved")
      ->check(CLI::ExistingDirectory.description(""));
  add_repeated(command, "--ignore-source", "PATTERN", request->sources.ignored,
               "Do not look in files with this in their path");
  add_repeated(command, "--allow-signal", "NAME", request->allowed_signals,
               "Accept a process that this signal ended, such as SIGTERM");
  command.add_flag("--allow-incomplete", request->allow_incomplete, "Accept a run of which part is missing");
  add_suppressions(command, request->suppressions);
  add_json(command, *request);
  add_raw(command, *request);
  add_runs(command, *request);
  command.add_flag("--all-runs", request->all_runs, "Take every run in each folder, not only the newest")
      ->excludes("--run");
  command.callback([request] {
    if (!run_check(*request)) throw CLI::RuntimeError(kExitCheckFailed);
  });
}

void add_export(CLI::App& app) {
  auto request = std::make_shared<ExportRequest>();
  CLI::App& command = *app.add_subcommand("export", "Write a run in another tool's format");
  std::vector<std::string> formats;
  for (const exports::ExportFormat& format : exports::export_formats()) formats.push_back(format.name);
  require_choice(command.add_option("-f,--format", request->format), formats)
      ->type_name("FORMAT")
      ->description(fmt::format("One of {}", fmt::join(formats, ", ")))
      ->required();
  add_name_or_counter(command, "--metric", "METRIC", request->metric,
                      "What to write, by default self-ns, or cpu-ns for a program without hooks: ", path_metric_keys());
  command.add_option("--max-depth", request->max_depth, "Sum deeper frames into one named [deeper] (default 1000)")
      ->type_name("N")
      ->check(at_least(0));
  add_text(command, "-o,--output", "FILE", request->output, "Write here, not to the standard output");
  add_arguments(command, request->arguments);
  add_raw(command, *request);
  add_since(command, *request);
  add_runs(command, *request);
  command.callback([request] { run_export(*request); });
}

void add_suggest(CLI::App& app) {
  auto request = std::make_shared<SuggestRequest>();
  CLI::App& command =
      *app.add_subcommand("suggest", "Print compiler flags that instrument just what is worth exact calls");
  require_choice(command.add_option("--flags", request->flags_for,
                                    "Print nothing but this compiler's flags, or the arguments of hperf_instrument"),
                 {"gcc", "clang", "cmake"});
  add_top(command, *request);
  add_runs(command, *request);
  command.callback([request] { run_suggest(*request); });
}

}  // namespace

void add_reading_commands(CLI::App& app) {
  for (const auto add :
       {add_report, add_view, add_slow, add_waits, add_heap, add_diff, add_check, add_export, add_suggest})
    add(app);
}

}  // namespace hperf::cli
