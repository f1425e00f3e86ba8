#include <CLI/CLI.hpp>

int main(int argc, char** argv) {
  CLI::App app{"Reads and records call and heap profiles.", "hperf"};
  app.set_version_flag("--version", "hperf " HPERF_VERSION);
  CLI11_PARSE(app, argc, argv);
}
