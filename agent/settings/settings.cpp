#include "agent/settings/settings.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <utility>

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

template <class T>
bool parse_choice(std::string_view text, std::initializer_list<std::pair<std::string_view, T>> choices, T& choice) {
  const Word word = canonical(text);
  for (const auto& [name, value] : choices) {
    if (name != word.view()) continue;
    choice = value;
    return true;
  }
  return false;
}

bool parse_log_level(std::string_view text, format::LogLevel& level) {
  using format::LogLevel;
  return parse_choice(text,
                      {{"info", LogLevel::kInfo},
                       {"on", LogLevel::kInfo},
                       {"off", LogLevel::kOff},
                       {"warn", LogLevel::kWarn},
                       {"debug", LogLevel::kDebug}},
                      level);
}

bool parse_budget(std::string_view text, EventBudget& budget) {
  constexpr std::string_view kLast = "last:";
  constexpr uint64_t kLargest = 1'000'000'000'000;
  const Word word = lower_case(text);
  std::string_view number = word.view();
  EventBudget parsed{EventBudget::Keep::kAll, kLargest};
  if (number != "all") {
    parsed.keep = number.starts_with(kLast) ? EventBudget::Keep::kNewest : EventBudget::Keep::kLongest;
    if (parsed.keep == EventBudget::Keep::kNewest) number.remove_prefix(kLast.size());
    if (!parse_number(trimmed(number), parsed.events) || parsed.events > kLargest) return false;
  }
  budget = parsed;
  return true;
}

bool parse_follow(std::string_view text, Settings& settings) {
  if (parse_choice(text,
                   {{"instrumented", Follow::kInstrumented},
                    {"all", Follow::kAll},
                    {"none", Follow::kNone},
                    {"off", Follow::kNone}},
                   settings.follow)) {
    return true;
  }
  if (text.find('/') != std::string_view::npos) return false;
  settings.follow = Follow::kListed;
  settings.followed_programs = text;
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

bool parse_depth(std::string_view text, uint64_t& depth) {
  uint64_t parsed = 0;
  if (!parse_number(text, parsed) || parsed == 0) return false;
  depth = std::min<uint64_t>(parsed, UINT32_MAX);
  return true;
}

template <class Parser>
void read(std::string_view name, std::string_view takes, std::string_view fallback, Parser parse) {
  const std::string_view text = variable(name);
  if (text.empty() || parse(text)) return;
  warn(name, " takes ", takes, ", not \"", FixedText<200>().add(text), "\"; using ", fallback);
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

format::LogLevel read_log_level() {
  format::LogLevel level = format::LogLevel::kInfo;
  parse_log_level(variable("HPERF_LOG"), level);
  return level;
}

Settings read_settings() {
  Settings settings;
  read("HPERF_LOG", "info, off, warn or debug", "info",
       [&](std::string_view text) { return parse_log_level(text, settings.log_level); });
  read("HPERF_FOLLOW", "instrumented, all, none or a comma list of program names without folders", "instrumented",
       [&](std::string_view text) { return parse_follow(text, settings); });
  read("HPERF_EVENTS", "a number, all or last:N", "200000",
       [&](std::string_view text) { return parse_budget(text, settings.budget); });
  read("HPERF_HEAP", "on or off", "on", [&](std::string_view text) {
    return parse_choice(text, {{"on", true}, {"off", false}}, settings.heap);
  });
  read("HPERF_TIMING", "exact or fast", "exact", [&](std::string_view text) {
    return parse_choice(text, {{"exact", false}, {"fast", true}}, settings.fast_timing);
  });
  read("HPERF_COUNTERS", "a comma list of cpu-time and up to 8 of perf's names, such as cycles or page-faults", "none",
       [&](std::string_view text) { return parse_counters(text, settings); });
  read("HPERF_CLOCK", "auto or clock_gettime", "auto", [&](std::string_view text) {
    return parse_choice(text, {{"auto", true}, {"clock_gettime", false}}, settings.cycle_clock);
  });
  read("HPERF_DEPTH", "a number from 1", "no limit",
       [&](std::string_view text) { return parse_depth(text, settings.max_depth); });
  settings.include_patterns = variable("HPERF_INCLUDE");
  settings.exclude_patterns = variable("HPERF_EXCLUDE");
  settings.has_patterns = !settings.include_patterns.empty() || !settings.exclude_patterns.empty();
  return settings;
}

bool is_followed(const Settings& settings, std::string_view program) {
  if (settings.follow != Follow::kListed) return settings.follow != Follow::kNone;
  for (std::string_view list = settings.followed_programs; !list.empty();) {
    if (lower_case(take_item(list)).view() == lower_case(program).view()) return true;
  }
  return false;
}

}  // namespace hperf::agent
