#include "collector/cli/live_commands.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <climits>
#include <memory>

#include "collector/live/pause.h"
#include "collector/serve/routes.h"
#include "collector/serve/serve.h"
#include "collector/support/error.h"
#include "collector/support/log.h"
#include "collector/support/units.h"
#include "collector/top/top.h"

namespace hperf::cli {
namespace {

template <typename Pids>
void add_pid(CLI::App& command, Pids& pids, const char* help) {
  command.add_option("PID", pids, help)->required()->check(CLI::Range(1, INT_MAX).description(""));
}

void add_live_view(CLI::App& app) {
  const auto options = std::make_shared<top::TopOptions>();
  CLI::App& command = *app.add_subcommand("top", "Watch where a running process spends its time and memory");
  command.footer("Keys: left and right sort, / filters, enter opens a function's callers, t shows threads, q quits.");
  add_pid(command, options->pid, "A process that is being recorded");
  command
      .add_option("--interval", options->interval_seconds,
                  "Read it this often; by default each second, or less often where that is costly")
      ->type_name("SECONDS")
      ->check([](const std::string& text) {
        const double seconds = parse_decimal(text).value_or(0);
        return seconds >= 0.05 && seconds <= 86400 ? "" : "takes from 0.05 to 86400 seconds, not " + text;
      });
  command.add_option("--count", options->count, "End after this many intervals")
      ->type_name("N")
      ->check(CLI::Range(1, INT_MAX).description(""));
  command.add_flag("--json", options->json, "Print each interval's summary on one line");
  command.callback([options] { top::run_top(*options); });
}

void add_serve(CLI::App& app) {
  struct Options {
    uint32_t pid = 0;
    std::string address = "127.0.0.1:6060";
  };
  const auto options = std::make_shared<Options>();
  CLI::App& command = *app.add_subcommand("serve", "Offer a running process's profiles over HTTP, as Go programs do");
  command.footer(
      fmt::format("Under /debug/pprof/ it answers profile, heap, allocs, mutex and block. Each takes ?seconds=N, up to "
                  "{}, for {} clients at a time.",
                  serve::kMostSeconds, serve::kMostTimedRequests));
  add_pid(command, options->pid, "A process that is being recorded");
  command.add_option("--listen", options->address, "Where to listen; port 0 takes a free one")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  command.callback([options] { serve::run_serve(options->pid, options->address); });
}

void add_switch(CLI::App& app, const char* name, const char* help, bool paused) {
  const auto pids = std::make_shared<std::vector<uint32_t>>();
  CLI::App& command = *app.add_subcommand(name, help);
  add_pid(command, *pids, "Processes that are being recorded");
  command.callback([pids, paused] {
    bool failed = false;
    for (const uint32_t pid : *pids) {
      try {
        live::set_paused(pid, paused);
      } catch (const InputError& error) {
        print_notice(error.what());
        failed = true;
      }
    }
    if (failed) throw CLI::RuntimeError(kExitBadInput);
  });
}

}  // namespace

void add_live_commands(CLI::App& app) {
  add_live_view(app);
  add_serve(app);
  add_switch(app, "pause", "Stop recording a running process, which goes on at nearly full speed", true);
  add_switch(app, "resume", "Record a process that was paused, or started with HPERF_START=paused", false);
}

}  // namespace hperf::cli
