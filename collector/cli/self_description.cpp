#include "collector/cli/self_description.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <regex>

#include "agent/counters/counter_kind.h"
#include "collector/cli/settings.h"

namespace hperf {
namespace {

constexpr char kManPage[] = R"(.TH HPERF 1 "" "hperf {version}"
.SH NAME
hperf \- call and heap profiler for C and C++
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

constexpr char kCompletion[] = R"sh(_hperf() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} command=${{COMP_WORDS[1]}} choices=
  [[ $1 == *hperf-view ]] && command=view
  if [[ $1 != *hperf-view ]] && ((COMP_CWORD == 1)); then
    choices="{commands} --help --version"
  else
    case "$command $3" in
{values}      *) [[ $word == -* ]] && case $command in
{options}      esac ;;
    esac
  fi
  # In a comma list, only the last item is completed.
  local item=${{word##*,}}
  mapfile -t COMPREPLY < <(compgen -P "${{word%"$item"}}" -W "$choices" -- "$item")
}}
complete -o default -F _hperf hperf hperf-view
)sh";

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

std::vector<std::string> counter_choices() {
  std::vector<std::string> names = {"cpu-time"};
  for (const CounterKind& kind : kCounterKinds) names.emplace_back(kind.name);
  return names;
}

// The plain words among `items`; the others are placeholders, such as "PID" or "a counter".
std::vector<std::string> words_among(const std::string& items, const char* separator) {
  const std::regex between(separator);
  std::vector<std::string> words{std::sregex_token_iterator(items.begin(), items.end(), between, -1), {}};
  std::erase_if(words, [](const std::string& word) { return !std::regex_match(word, std::regex("[a-z][-_a-z0-9]*")); });
  return words;
}

// An option's help tells its choices, as the value's name "a|b" or as a description that ends "a, b or c".
std::vector<std::string> choices_of(const CLI::Option& option) {
  if (option.check_lname("counters")) return counter_choices();
  if (option.check_lname("follow")) return {"instrumented", "all", "none"};
  if (option.get_type_name().find('|') != std::string::npos) return words_among(option.get_type_name(), "[|:]");
  auto listed = words_among(option.get_description(), R"(( \(default\))?(, | or |: ))");
  return listed.size() > 2 ? listed : std::vector<std::string>{};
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
  if (option.nonpositional()) {
    const std::string type = option.get_type_name();
    value = option.get_items_expected_max() == 0 ? "" : " " + type.substr(0, type.find(':'));
  }
  std::string text = option.get_description();
  if (option.check_lname("counters")) text += fmt::format("\nNames: {}", fmt::join(counter_choices(), ", "));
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
  for (const Setting& setting : kSettings) {
    variables +=
        fmt::format(".TP\n\\fB{}\\fR=\\fI{}\\fR\n{}\n", setting.variable, roff(setting.value_name), roff(setting.help));
  }
  return fmt::format(kManPage, fmt::arg("version", HPERF_VERSION), fmt::arg("commands", commands),
                     fmt::arg("variables", variables));
}

std::string bash_completion(const CLI::App& app) {
  std::vector<std::string> names;
  std::string values;
  std::string options;
  for (const CLI::App* command : commands_of(app)) {
    const std::string& name = names.emplace_back(command->get_name());
    std::string flags = "--help";
    for (const CLI::Option* option : options_of(*command)) {
      const auto choices = choices_of(*option);
      for (const std::string& flag : flags_of(*option)) {
        flags += " " + flag;
        if (choices.empty()) continue;
        values += fmt::format("      '{} {}') choices='{}' ;;\n", name, flag, fmt::join(choices, " "));
      }
    }
    options += fmt::format("        {}) choices='{}' ;;\n", name, flags);
  }
  return fmt::format(kCompletion, fmt::arg("commands", fmt::join(names, " ")), fmt::arg("values", values),
                     fmt::arg("options", options));
}

}  // namespace hperf
