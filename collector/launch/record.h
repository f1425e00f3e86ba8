// Runs a command under the agent.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

namespace hperf::launch {

// `settings` are variables for the command, over our own. Gives the command's exit status, or dies of the signal that
// it died of. Throws InputError if the agent is missing. `arguments` are main's, and are written over.
int record(const std::vector<std::string>& command, const std::map<std::string, std::string>& settings,
           std::span<char* const> arguments);

}  // namespace hperf::launch
