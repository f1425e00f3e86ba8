#pragma once

namespace CLI {
class App;
}

namespace hperf::cli {

// report, slow, heap, diff, check, export and suggest.
void add_reading_commands(CLI::App& app);

}  // namespace hperf::cli
