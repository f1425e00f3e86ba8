#include "agent/settings/settings.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "agent/base/fixed_text.h"
#include "agent/base/log.h"

namespace hperf::agent {
namespace {

using Word = FixedText<64>;

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  text.remove_suffix(text.size() - (text.find_last_not_of(kSpaces) + 1));
  return text;
}

Word lower_case(std::string_view text) {
  Word word;
  for (const char letter : text)
    word.add(static_cast<char>(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter));
  return word;
}

std::string_view take_item(std::string_view& list) {
  const size_t length = std::min(list.find(','), list.size());
  const std::string_view item(list.data(), length);
  list.remove_prefix(std::min(length + 1, list.size()));
  return trimmed(item);
}

Word canonical(std::string_view text) {
  const Word word = lower_case(text);
  if (word.view() == "1" || word.view() == "true") return Word().add("on");
  if (word.view() == "0" || word.view() == "false") return Word().add("off");
  return word;
}

const format::Choice* find_choice(const format::Setting& setting, std::string_view text) {
  const Word word = canonical(text);
  for (const format::Choice& choice : setting.shown_choices()) {
    if (choice.word == word.view()) return &choice;
  }
  return setting.synonym.word == word.view() ? &setting.synonym : nullptr;
}

bool parse_in_range(const format::FreeValue& value, std::string_view text, uint64_t& number) {
  return parse_number(text, number) && number >= value.least && number <= value.most;
}

bool parse_budget(const format::Setting& setting, std::string_view text, EventBudget& budget) {
  constexpr std::string_view kLast = "last:";
  EventBudget parsed{EventBudget::Keep::kLongest, setting.value.most};
  if (const format::Choice* choice = find_choice(setting, text)) {
    parsed.keep = static_cast<EventBudget::Keep>(choice->value);
  } else {
    if (lower_case(text).view().starts_with(kLast)) {
      parsed.keep = EventBudget::Keep::kNewest;
      text.remove_prefix(kLast.size());
    }
    if (!parse_in_range(setting.value, trimmed(text), parsed.events)) return false;
  }
  budget = parsed;
  return true;
}

bool parse_programs(std::string_view list, Settings& settings) {
  if (list.find('/') != std::string_view::npos) return false;
  settings.follow = Follow::kListed;
  settings.followed_programs = list;
  return true;
}

bool parse_counters(std::string_view list, Settings& settings) {
  Settings parsed = settings;
  while (!list.empty()) {
    const Word name = canonical(take_item(list));
    const CounterKind* kind = find_counter(name.view());
    if (name.view() == "cpu-time") {
      parsed.cpu_time = true;
    } else if (kind == nullptr) {
      if (!name.empty() && name.view() != "none" && name.view() != "off") return false;
    } else if (std::count(parsed.counters, parsed.counters + parsed.counter_count, kind) == 0) {
      if (parsed.counter_count == format::kMaxCounters) return false;
      parsed.counters[parsed.counter_count++] = kind;
    }
  }
  settings = parsed;
  return true;
}

void warn_of_bad_value(const format::Setting& setting, std::string_view text) {
  FixedText<200> values;
  setting.list_values([&](std::string_view piece) { values.add(piece); });
  warn(setting.variable, " takes ", values, ", not \"", FixedText<200>().add(text), "\"; using ",
       setting.shown_default());
}

// A sample's signal handler would add its own instructions to them. Lean timing cannot do without samples.
bool has_exact_counts(const Settings& settings) {
  const auto is_exact = [](const CounterKind* kind) {
    return kind == find_counter("instructions") || kind == find_counter("branches");
  };
  return settings.timing != format::Timing::kLean &&
         std::any_of(settings.counters, settings.counters + settings.counter_count, is_exact);
}

}  // namespace

std::string_view variable(std::string_view name) {
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    if (std::strncmp(*entry, name.data(), name.size()) == 0 && (*entry)[name.size()] == '=') {
      return trimmed(*entry + name.size() + 1);
    }
  }
  return "";
}

bool parse_number(std::string_view text, uint64_t& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end();
}

bool parse_setting(const format::Setting& setting, std::string_view text, Settings& settings) {
  using format::ValueKind;
  if (text.empty()) return true;
  const format::Choice* choice = find_choice(setting, text);
  uint64_t number = choice != nullptr ? choice->value : 0;
  switch (setting.value.kind) {
    case ValueKind::kFolder: return true;
    case ValueKind::kCounters: return parse_counters(text, settings);
    case ValueKind::kEventBudget: return parse_budget(setting, text, settings.budget);
    case ValueKind::kPatterns: break;
    case ValueKind::kChoicesOnly:
      if (choice == nullptr) return false;
      break;
    case ValueKind::kNumber:
      if (choice == nullptr && !parse_in_range(setting.value, text, number)) return false;
      break;
    case ValueKind::kPrograms:
      if (choice == nullptr) return parse_programs(text, settings);
      break;
  }
  setting.store(settings, number, text);
  return true;
}

format::LogLevel read_log_level() {
  constexpr const format::Setting& kLog = format::setting_named("HPERF_LOG");
  Settings settings;
  parse_setting(kLog, variable(kLog.variable), settings);
  return settings.log_level;
}

Settings read_settings() {
  Settings settings;
  for (const format::Setting& setting : format::kSettings) {
    const std::string_view text = variable(setting.variable);
    if (!parse_setting(setting, text, settings)) warn_of_bad_value(setting, text);
  }
  settings.has_patterns = !settings.include_patterns.empty() || !settings.exclude_patterns.empty();
  if (variable("HPERF_SAMPLE").empty() && has_exact_counts(settings)) settings.sample_rate = 0;
  return settings;
}

bool is_followed(const Settings& settings, std::string_view program) {
  if (settings.follow != Follow::kListed) return settings.follow != Follow::kNone && settings.follow != Follow::kFirst;
  for (std::string_view list = settings.followed_programs; !list.empty();) {
    if (lower_case(take_item(list)).view() == lower_case(program).view()) return true;
  }
  return false;
}

}  // namespace hperf::agent
