#pragma once

namespace CLI {
class App;
}

namespace hperf::cli {

// Those that watch or control a running process.
void add_live_commands(CLI::App& app);

}  // namespace hperf::cli
