#include "collector/cli/machine_commands.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "collector/cli/self_description.h"
#include "collector/doctor/checks.h"
#include "collector/doctor/instrumented_loop.h"
#include "collector/support/error.h"

namespace hperf::cli {
namespace {

void run_doctor(const CLI::Option& program) {
  // First, so that a wrong name is refused before anything is printed.
  const doctor::Findings about_program =
      program ? doctor::check_program(program.as<std::string>()) : doctor::Findings{};
  bool broken = false;
  const auto show = [&](const std::string& heading, const doctor::Findings& findings) {
    doctor::print_findings(heading, findings);
    for (const doctor::Finding& finding : findings) broken |= finding.health == doctor::Health::kBroken;
  };
  show("Agent", doctor::check_agent());
  show("Machine", doctor::check_clock_and_kernel());
  show("Counters", doctor::check_counters());
  if (program) show("Program " + program.as<std::string>(), about_program);
  if (broken) throw CLI::RuntimeError(kExitCheckFailed);
}

}  // namespace

void add_machine_commands(CLI::App& app) {
  CLI::App* doctor = app.add_subcommand("doctor", "Say what works on this machine, what it costs, and why not");
  const CLI::Option* program = doctor->add_option("PROGRAM", "Also say whether this program can be profiled");
  const CLI::Option* loop = doctor->add_flag(doctor::kInstrumentedLoopFlag)->group("");
  doctor->callback([=] { *loop ? doctor::run_instrumented_loop() : run_doctor(*program); });

  CLI::App* describe = app.add_subcommand("describe")->group("");
  const CLI::Option* format = describe->add_option("FORMAT")->required()->check(CLI::IsMember({"man", "bash"}));
  describe->callback(
      [&app, format] { std::cout << (format->as<std::string>() == "man" ? man_page(app) : bash_completion(app)); });
}

}  // namespace hperf::cli
