#include "collector/cli/recording_commands.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <memory>

#include "agent/format/collector_calls.h"
#include "agent/format/settings.h"
#include "collector/cli/choices.h"
#include "collector/cli/setting_texts.h"
#include "collector/collect/collect.h"
#include "collector/collect/select.h"
#include "collector/collect/sites.h"
#include "collector/collect/snapshot.h"
#include "collector/launch/record.h"
#include "collector/support/output_file.h"

namespace hperf::cli {
namespace {

void end_with(int status) {
  if (status != kExitDone) throw CLI::RuntimeError(status);
}

void add_record(CLI::App& app, std::span<char* const> arguments) {
  CLI::App* command = app.add_subcommand("record", "Run a command and write its reports");
  std::vector<std::pair<const format::Setting*, const CLI::Option*>> options;
  for (const format::Setting& setting : format::kSettings) {
    CLI::Option* option = command->add_option(std::string(setting.flags))
                              ->description(help_of(setting) + " (" + std::string(setting.variable) + ")")
                              ->type_name(placeholder_of(setting))
                              ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
                              ->expected(1);
    options.emplace_back(&setting, offer_choices(option, choices_of(setting)));
  }
  const CLI::Option* words = command->add_option("COMMAND")
                                 ->description("The program and its arguments")
                                 ->expected(1, -1)
                                 ->allow_extra_args()
                                 ->required();
  command->positionals_at_end();
  command->callback([command, options, words, arguments] {
    std::map<std::string, std::string> variables;
    for (const auto& [setting, option] : options) {
      for (const std::string& value : option->results()) {
        std::string& text = variables[std::string(setting->variable)];
        if (!setting->is_list()) text.clear();
        text.append(text.empty() ? "" : ",").append(value);
      }
    }
    // CLI11 would take an argument such as `[a,b]` for a list, so the command comes from argv itself.
    const auto tail = arguments.last(std::count(command->parse_order().begin(), command->parse_order().end(), words));
    end_with(launch::record({tail.begin(), tail.end()}, variables, arguments));
  });
}

void add_snapshot(CLI::App& app) {
  struct Options {
    int pid = 0;
    std::string recording;
    std::string prefix;
  };
  const auto options = std::make_shared<Options>();
  CLI::App* command = app.add_subcommand("snapshot", "Write the reports of a running process, without stopping it");
  CLI::Option* pid = command->add_option("PID", options->pid, "A process that is being recorded");
  command->add_option("--recording", options->recording, "Its .hperf.rec file, in place of PID")
      ->type_name("FILE")
      ->excludes(pid);
  command->add_option("--prefix", options->prefix, "The name of the new subfolder, in place of snapshot-N");
  command->callback([options] {
    if (options->pid <= 0 && options->recording.empty()) throw CLI::RequiredError("A process id");
    const std::filesystem::path folder = options->recording.empty()
                                             ? collect::snapshot_process(options->pid, options->prefix)
                                             : collect::snapshot_recording(options->recording, options->prefix);
    write_file("-", folder.native() + "\n");
  });
}

void add_collect(CLI::App& app) {
  struct Options {
    std::string recording;
    bool announce = false;
    bool retract = false;
  };
  const auto options = std::make_shared<Options>();
  CLI::App* command = app.add_subcommand(format::kCollectCommand, "Turn a recording that was left behind into reports");
  command->add_option("RECORDING", options->recording, "A .hperf.rec or .hperf.ref file")->required();
  command->add_flag(format::kAnnounceFlag, options->announce, "Say where the reports are, as the agent asks to");
  command->add_flag(format::kRetractFlag, options->retract,
                    "Remove its reports, as the agent does after a failed exec");
  command->callback([options] {
    if (options->retract) return collect::retract(options->recording);
    end_with(collect::collect_recording(options->recording, options->announce));
  });
}

// Only the agent runs these, so they are hidden.
void add_module_queries(CLI::App& app) {
  struct Options {
    std::string recording;
    uint32_t module_id = 0;
    uint64_t address = 0;
  };
  const auto options = std::make_shared<Options>();
  const auto add = [&](const char* name, const char* help, auto answer) {
    CLI::App* command = app.add_subcommand(name, help)->group("");
    command->add_option("RECORDING", options->recording)->required();
    command->add_option("MODULE_ID", options->module_id)->required();
    return command->callback([options, answer] {
      const auto records = answer(*options);
      write_file("-", {reinterpret_cast<const char*>(records.data()), records.size() * sizeof records[0]});
    });
  };
  add(format::kSelectCommand, "Apply a recording's filters for the agent",
      [](const Options& given) { return collect::filter_module(given.recording, given.module_id); });
  add(format::kSitesCommand, "Find the hooks' calls for the agent",
      [](const Options& given) {
        return collect::hook_sites_of_chunk(given.recording, given.module_id, given.address);
      })
      ->add_option("ADDRESS", options->address)
      ->required();
}

}  // namespace

void add_recording_commands(CLI::App& app, std::span<char* const> arguments) {
  add_record(app, arguments);
  add_snapshot(app);
  add_collect(app);
  add_module_queries(app);
}

}  // namespace hperf::cli
