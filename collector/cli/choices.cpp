#include "collector/cli/choices.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/Option.hpp>
#include <map>

namespace hperf::cli {
namespace {

std::map<const CLI::Option*, std::vector<std::string>> choices_by_option;

}  // namespace

CLI::Option* offer_choices(CLI::Option* option, const std::vector<std::string>& choices) {
  choices_by_option[option] = choices;
  return option;
}

CLI::Option* require_choice(CLI::Option* option, const std::vector<std::string>& choices) {
  return offer_choices(option, choices)
      ->type_name(fmt::to_string(fmt::join(choices, "|")))
      ->check(CLI::IsMember(choices).description(""));
}

const std::vector<std::string>& offered_choices(const CLI::Option& option) { return choices_by_option[&option]; }

}  // namespace hperf::cli
