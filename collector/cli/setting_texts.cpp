#include "collector/cli/setting_texts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "agent/counters/counter_kind.h"

namespace hperf::cli {

std::vector<std::string> choices_of(const format::Setting& setting) {
  std::vector<std::string> words;
  for (const format::Choice& choice : setting.shown_choices()) words.emplace_back(choice.word);
  if (setting.value.kind == format::ValueKind::kCounters) {
    words.emplace_back("cpu-time");
    for (const CounterKind& kind : kCounterKinds) words.emplace_back(kind.name);
  }
  return words;
}

std::string placeholder_of(const format::Setting& setting) {
  if (!setting.value.placeholder.empty()) return std::string(setting.value.placeholder);
  return fmt::to_string(fmt::join(choices_of(setting), "|"));
}

std::string help_of(const format::Setting& setting) {
  std::string help(setting.help);
  if (!setting.value.forms[0].empty()) {
    help += ": ";
    setting.list_values([&](std::string_view piece) { help += piece; });
  }
  if (!setting.other_default.empty()) help.append("; by default ").append(setting.other_default);
  return help;
}

}  // namespace hperf::cli
