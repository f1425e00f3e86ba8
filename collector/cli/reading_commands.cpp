#include "collector/cli/reading_commands.h"

#include <CLI/CLI.hpp>
#include <memory>

#include "collector/cli/page_actions.h"
#include "collector/cli/reading_actions.h"
#include "collector/export/exports.h"
#include "collector/support/error.h"

namespace hperf {
namespace {

constexpr const char* kRunsHelp = "Run folders or report files; by default the newest run under ./hperf-out/";

CLI::Option* add_text(CLI::App& command, const char* flag, const char* kind, std::string& value, const char* help) {
  return command.add_option(flag, value, help)->type_name(kind);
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

void add_raw(CLI::App& command, ReadingRequest& request) {
  command.add_flag("--raw", request.load.raw, "Leave the profiler's own cost in the times");
}
CLI::Option* add_json(CLI::App& command, ReadingRequest& request) {
  return command.add_flag("--json", request.json, "Print JSON");
}

void add_report(CLI::App& app) {
  auto request = std::make_shared<ReportRequest>();
  CLI::App& command = *app.add_subcommand("report", "Show how a run ended and where its time and allocations went");
  add_json(command, *request)->required();
  add_raw(command, *request);
  add_runs(command, *request);
  command.callback([request] { run_report(*request); });
}

void add_view(CLI::App& app) {
  auto request = std::make_shared<ViewRequest>();
  CLI::App& command = *app.add_subcommand("view", "Write a run as one HTML page, and open it");
  add_text(command, "-o,--output", "FILE", request->output, "Only write the page, to this file");
  command.add_flag("--no-source", request->no_source, "Leave source text out, for a page that will be shared");
  add_raw(command, *request);
  add_runs(command, *request);
  command.callback([request] { run_view(*request); });
}

void add_export(CLI::App& app) {
  auto request = std::make_shared<ExportRequest>();
  CLI::App& command = *app.add_subcommand("export", "Write a run in another tool's format");
  std::vector<std::string> formats;
  for (const ExportFormat& format : export_formats()) formats.push_back(format.name);
  add_text(command, "-f,--format", "", request->format, "The format")->required()->check(CLI::IsMember(formats));
  add_text(command, "--metric", "METRIC", request->metric,
           "self-ns (default), calls, allocs, alloc-bytes, leaks, leaked-bytes, peak-bytes, temporaries or a counter");
  command.add_option("--max-depth", request->max_depth, "Sum deeper frames into one named [deeper] (default 1000)")
      ->type_name("N")
      ->check(at_least(0));
  add_text(command, "-o,--output", "FILE", request->output, "Write here, not to the standard output");
  add_raw(command, *request);
  add_runs(command, *request);
  command.callback([request] { run_export(*request); });
}

}  // namespace

void add_reading_commands(CLI::App& app) {
  for (const auto add : {add_report, add_view, add_export}) add(app);
}

}  // namespace hperf
