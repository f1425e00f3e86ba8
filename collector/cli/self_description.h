// Texts made from the definitions of the commands, so that they cannot go stale.
#pragma once

#include <string>

namespace CLI {
class App;
}

namespace hperf::cli {

std::string man_page(const CLI::App& app);
std::string bash_completion(const CLI::App& app);

}  // namespace hperf::cli
