#pragma once

#include <span>

namespace CLI {
class App;
}

namespace hperf::cli {

// record, snapshot, collect and select. `arguments` is the program's argv.
void add_recording_commands(CLI::App& app, std::span<char* const> arguments);

}  // namespace hperf::cli
