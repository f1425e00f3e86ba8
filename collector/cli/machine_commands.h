#pragma once

namespace CLI {
class App;
}

namespace hperf::cli {

// `doctor`, and the hidden `describe`, with which the build writes the man page and the bash completion.
void add_machine_commands(CLI::App& app);

}  // namespace hperf::cli
