#include "agent/settings/settings.h"

#include <gmock/gmock.h>

#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

namespace hperf::agent {
namespace {

std::vector<std::string> code_spans(const std::string& text) {
  std::vector<std::string> spans;
  std::istringstream pieces(text);
  for (std::string prose, code; std::getline(pieces, prose, '`') && std::getline(pieces, code, '`');)
    spans.push_back(code);
  return spans;
}

// Each variable of the manual's table, with the cell that gives its values.
std::map<std::string, std::string> documented_settings() {
  std::map<std::string, std::string> cells;
  std::ifstream manual(HPERF_SOURCE_DIR "/docs/reference.md");
  for (std::string line; std::getline(manual, line);) {
    if (!line.starts_with("| `HPERF_")) continue;
    const size_t border = line.find(" | ");
    for (const std::string& name : code_spans(line.substr(0, border))) cells[name] = line.substr(border + 3);
  }
  return cells;
}

TEST(SettingsTable, TheManualHasTheSameVariablesChoicesAndDefaults) {
  const auto documented = documented_settings();
  EXPECT_EQ(documented.size(), std::size(format::kSettings));
  for (const format::Setting& setting : format::kSettings) {
    SCOPED_TRACE(setting.variable);
    const auto cell = documented.find(std::string(setting.variable));
    ASSERT_NE(cell, documented.end());
    const std::vector<std::string> spans = code_spans(cell->second);
    std::set<std::string> shown;
    for (const std::string& span : spans) {
      if (span.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string::npos) shown.insert(span);
    }
    std::set<std::string> taken;
    for (const format::Choice& choice : setting.shown_choices()) taken.emplace(choice.word);
    ASSERT_EQ(shown, taken);
    if (!taken.empty()) {
      EXPECT_EQ(spans.front(), setting.shown_default());
    }
  }
}

TEST(SettingsTable, EachOptionIsNamedAfterItsVariable) {
  for (const format::Setting& setting : format::kSettings) {
    const std::string option(setting.flags.substr(setting.flags.find("--") + 2));
    EXPECT_THAT("HPERF_" + option, testing::StrCaseEq(std::string(setting.variable)));
  }
}

TEST(SettingsTable, OnlyTheShownDefaultChangesNothing) {
  for (const format::Setting& setting : format::kSettings) {
    const auto changes = [&](std::string_view text) {
      Settings settings;
      EXPECT_TRUE(parse_setting(setting, text, settings)) << setting.variable << '=' << text;
      return settings != Settings{};
    };
    for (const format::Choice& choice : setting.shown_choices())
      EXPECT_EQ(changes(choice.word), choice.word != setting.shown_default()) << choice.word;
    if (!setting.shown_choices().empty()) {
      EXPECT_FALSE(changes(setting.shown_default())) << setting.variable;
    }
  }
}

TEST(SettingsTable, OneRowMixesChoicesWithARangeOfNumbers) {
  constexpr format::Setting kRate{.choices = {{"on", 250}, {"off", 0}},
                                  .value = {format::ValueKind::kNumber, "RATE", {"a rate"}, 2, 1000},
                                  .store = format::store_in<&Settings::max_depth>};
  const auto parsed = [&](std::string_view text) {
    Settings settings;
    return parse_setting(kRate, text, settings) ? std::to_string(settings.max_depth) : "refused";
  };
  const std::map<std::string_view, std::string> expected = {
      {"ON", "250"}, {"1", "250"}, {"false", "0"}, {"2", "2"}, {"1000", "1000"}, {"1001", "refused"}, {"x", "refused"}};
  for (const auto& [text, value] : expected) EXPECT_EQ(parsed(text), value) << text;

  std::string phrase;
  kRate.list_values([&](std::string_view piece) { phrase += piece; });
  EXPECT_EQ(phrase, "on, off or a rate");
}

}  // namespace
}  // namespace hperf::agent
