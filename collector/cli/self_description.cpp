#include "collector/cli/self_description.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "agent/format/settings.h"
#include "collector/cli/choices.h"
#include "collector/cli/setting_texts.h"

namespace hperf::cli {
namespace {

constexpr char kManPage[] = R"(.TH HPERF 1 "" "hperf {version}"
.SH NAME
hperf \- CPU, wait, heap and call profiler for C and C++
.SH SYNOPSIS
.B LD_PRELOAD=libagent.so
.I PROGRAM
.br
.B hperf
.I COMMAND
.RI [ OPTIONS ]
.SH DESCRIPTION
Build a program with \fB\-g \-finstrument\-functions\fR and run it with \fBlibagent.so\fR preloaded.
When it ends, each thread has a JSON report in a new folder under \fI./hperf\-out/\fR.
Allocations are recorded in any dynamically linked program, rebuilt or not.
.PP
Commands that read take run folders or report files; with none they take the newest run under \fI./hperf\-out/\fR.
\fBhperf\-view\fR is the same as \fBhperf view\fR.
.SH COMMANDS
{commands}.SH ENVIRONMENT
The agent reads these variables, with or without \fBhperf record\fR.
Of several choices, the first is the default.
A bad value gets one line of warning, and the program runs with the default.
{variables}.TP
.B HPERF_RUN
Set by the agent, to pass the run on to child processes.
.SH EXIT STATUS
0 when done, 1 when a check or comparison failed, 2 for bad usage or unreadable input.
\fBhperf record\fR ends as its command did.
.SH SEE ALSO
The manual, in \fIshare/doc/hperf/\fR under the installation's prefix.
)";

// `files` is what readline adds where there is no choice: `default` is any file.
constexpr char kCompletion[] = R"sh(_hperf() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} command=${{COMP_WORDS[1]}} choices= files=
  [[ $1 == *hperf-view ]] && command=view
  if [[ $1 != *hperf-view ]] && ((COMP_CWORD == 1)); then
    choices="{commands} --help --version"
  else
    case "$command $3" in
{values}      *) case "$command $word" in
{words}      esac ;;
    esac
  fi
  [[ $files ]] && compopt -o "$files"
  # In a comma list, only the last item is completed.
  local item=${{word##*,}}
  mapfile -t COMPREPLY < <(compgen -P "${{word%"$item"}}" -W "$choices" -- "$item")
}}
complete -F _hperf hperf hperf-view
)sh";

// A value's kind is the word that stands for it in the help. Of other kinds, such as N or TIME, nothing is known.
constexpr std::pair<std::string_view, std::string_view> kCompletionOfKind[] = {
    {"COMMAND", "files=default"},
    {"FILE", "files=default"},
    {"FOLDER", "files=dirnames"},
    {"PATH", "files=default"},
    {"PID", "choices=$(cd /proc && echo [0-9]*)"},
    {"PROGRAM", "files=default"},
    {"RECORDING", "files=default"},
    {"SNAPSHOT", "files=dirnames"},
};

// CLI11 hides what is in the group with no name.
std::vector<const CLI::App*> commands_of(const CLI::App& app) {
  return app.get_subcommands([](const CLI::App* command) { return !command->get_group().empty(); });
}

std::vector<const CLI::Option*> options_of(const CLI::App& command) {
  return command.get_options(
      [&](const CLI::Option* option) { return !option->get_group().empty() && option != command.get_help_ptr(); });
}

std::vector<std::string> flags_of(const CLI::Option& option) {
  std::vector<std::string> flags;
  for (const std::string& name : option.get_snames()) flags.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) flags.push_back("--" + name);
  return flags;
}

// CLI11 follows the name with what the checks say of themselves.
std::string type_of(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  return type.substr(0, type.find(':'));
}

// A line of bash, or nothing.
std::string completion_of(const CLI::Option& option) {
  const std::vector<std::string>& choices = offered_choices(option);
  if (!choices.empty()) return fmt::format("choices='{}'", fmt::join(choices, " "));
  for (const auto& [kind, completion] : kCompletionOfKind) {
    if (kind == type_of(option) || kind == option.get_name(true)) return std::string(completion);
  }
  return "";
}

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char letter : text) {
    switch (letter) {
      case '\\': escaped += "\\e"; break;
      case '-': escaped += "\\-"; break;
      case '\'': escaped += "\\(aq"; break;
      case '\n': escaped += "\n.br\n\\&"; break;
      default: escaped += letter;
    }
  }
  return escaped;
}

std::string man_entry(const CLI::Option& option) {
  std::string value = option.get_name(true);
  if (option.nonpositional()) value = option.get_items_expected_max() == 0 ? "" : " " + type_of(option);
  std::string text = option.get_description();
  if (option.check_lname("counters")) text += fmt::format("\nNames: {}", fmt::join(offered_choices(option), ", "));
  if (!option.get_default_str().empty()) text += "\nDefault: " + option.get_default_str();
  return fmt::format(".TP\n\\fB{}\\fI{}\\fR\n{}\n", roff(fmt::to_string(fmt::join(flags_of(option), ", "))),
                     roff(value), roff(text));
}

}  // namespace

std::string man_page(const CLI::App& app) {
  std::string commands;
  for (const CLI::App* command : commands_of(app)) {
    commands += fmt::format(".SS hperf {}\n{}\n", command->get_name(), roff(command->get_description()));
    for (const CLI::Option* option : options_of(*command)) commands += man_entry(*option);
    if (!command->get_footer().empty()) commands += fmt::format(".PP\n{}\n", roff(command->get_footer()));
  }
  std::string variables;
  for (const format::Setting& setting : format::kSettings) {
    variables += fmt::format(".TP\n\\fB{}\\fR=\\fI{}\\fR\n{}\n", setting.variable, roff(placeholder_of(setting)),
                             roff(help_of(setting)));
  }
  return fmt::format(kManPage, fmt::arg("version", HPERF_VERSION), fmt::arg("commands", commands),
                     fmt::arg("variables", variables));
}

std::string bash_completion(const CLI::App& app) {
  std::vector<std::string> names;
  std::string values;
  std::string words;
  for (const CLI::App* command : commands_of(app)) {
    const std::string& name = names.emplace_back(command->get_name());
    std::string flags = "--help";
    std::string operand;  // the last one, which is the one that may repeat
    for (const CLI::Option* option : options_of(*command)) {
      if (option->get_positional()) operand = completion_of(*option);
      for (const std::string& flag : flags_of(*option)) {
        flags += " " + flag;
        if (option->get_items_expected_max() == 0) continue;
        values += fmt::format("      '{} {}') {} ;;\n", name, flag, completion_of(*option));
      }
    }
    words += fmt::format("        '{0} -'*) choices='{1}' ;;\n        '{0} '*) {2} ;;\n", name, flags, operand);
  }
  return fmt::format(kCompletion, fmt::arg("commands", fmt::join(names, " ")), fmt::arg("values", values),
                     fmt::arg("words", words));
}

}  // namespace hperf::cli
