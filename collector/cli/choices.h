// The words that an option takes. They are declared here so that the completions know them; CLI11 has no place for
// that.
#pragma once

#include <string>
#include <vector>

namespace CLI {
class Option;
}

namespace hperf::cli {

// Other values are still taken.
CLI::Option* offer_choices(CLI::Option* option, const std::vector<std::string>& choices);
// Other values are refused, and the help shows "a|b".
CLI::Option* require_choice(CLI::Option* option, const std::vector<std::string>& choices);

const std::vector<std::string>& offered_choices(const CLI::Option& option);

}  // namespace hperf::cli
