#include <CLI/CLI.hpp>
#include <exception>
#include <new>

#include "collector/cli/live_commands.h"
#include "collector/cli/machine_commands.h"
#include "collector/cli/reading_commands.h"
#include "collector/cli/recording_commands.h"
#include "collector/support/error.h"
#include "collector/support/log.h"

namespace {

// Each group adds its subcommands, whose callbacks do the work. A callback throws InputError for bad input, or
// CLI::RuntimeError(status) to end with another status and no message.
void add_commands(CLI::App& app, std::span<char* const> arguments) {
  // Reading:
  hperf::cli::add_reading_commands(app);

  // Recording:
  hperf::cli::add_recording_commands(app, arguments);

  // A running process:
  hperf::cli::add_live_commands(app);

  // The machine:
  hperf::cli::add_machine_commands(app);
}

int run(int argc, char** argv) {
  CLI::App app{"Profiles CPU time, waits, the heap and calls. Try: hperf record -- ./app && hperf report", "hperf"};
  app.set_version_flag("--version", "hperf " HPERF_VERSION);
  app.require_subcommand(0, 1);
  add_commands(app, {argv, argv + argc});
  try {
    app.parse(argc, argv);
  } catch (const CLI::RuntimeError& status) {
    return status.get_exit_code();
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const auto commands = app.get_subcommands();
    const std::string command = commands.empty() ? "" : commands[0]->get_name() + " ";
    throw hperf::InputError(std::string(error.what()) + " (see hperf " + command + "--help)");
  }
  if (!app.get_subcommands().empty()) return hperf::kExitDone;
  std::cerr << app.help();
  return hperf::kExitBadInput;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::bad_alloc&) {
    hperf::print_notice("out of memory");
  } catch (const std::exception& error) {
    hperf::print_notice(error.what());
  }
  return hperf::kExitBadInput;
}
