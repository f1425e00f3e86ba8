// What a row of the table of settings can say.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

namespace hperf::format {

struct Settings;

// A word that a setting takes, and the number, flag or enumerator that it stands for.
struct Choice {
  constexpr Choice() = default;
  template <class Value>
  constexpr Choice(std::string_view name, Value meaning) : word(name), value(static_cast<uint64_t>(meaning)) {}

  std::string_view word;
  uint64_t value = 0;
};

enum class ValueKind { kChoicesOnly, kNumber, kFolder, kPatterns, kPrograms, kCounters, kEventBudget };

// What a setting takes besides its choices.
struct FreeValue {
  ValueKind kind = ValueKind::kChoicesOnly;
  std::string_view placeholder;  // stands for the whole value in the help
  std::string_view forms[2];     // in plain words, to follow the choices
  uint64_t least = 0;            // the range of a number
  uint64_t most = UINT64_MAX;
};

using Store = void (*)(Settings&, uint64_t number, std::string_view text);

template <auto kField>
void store_in(Settings& settings, [[maybe_unused]] uint64_t number, [[maybe_unused]] std::string_view text) {
  using Field = std::remove_reference_t<decltype(settings.*kField)>;
  if constexpr (std::is_same_v<Field, std::string_view>) {
    settings.*kField = text;
  } else {
    settings.*kField = static_cast<Field>(number);
  }
}

struct Setting {
  std::string_view variable;
  std::string_view flags;  // of `hperf record`
  std::string_view help;
  Choice choices[6];
  Choice synonym;  // taken, but never shown
  FreeValue value;
  std::string_view other_default;  // where it is not the first choice
  Store store = nullptr;           // of a choice, a number or patterns; the other kinds have fields of their own

  constexpr std::span<const Choice> shown_choices() const {
    return {choices, std::ranges::find(choices, std::string_view(), &Choice::word)};
  }

  constexpr std::string_view shown_default() const { return other_default.empty() ? choices[0].word : other_default; }

  constexpr bool is_list() const {
    return value.kind == ValueKind::kPatterns || value.kind == ValueKind::kPrograms ||
           value.kind == ValueKind::kCounters;
  }

  // Hands `add` the pieces of a phrase such as "on, off or a rate".
  template <class Add>
  constexpr void list_values(Add add) const {
    size_t left = shown_choices().size() + !value.forms[0].empty() + !value.forms[1].empty();
    const auto add_item = [&](std::string_view item) {
      if (item.empty()) return;
      add(item);
      if (--left > 0) add(left == 1 ? " or " : ", ");
    };
    for (const Choice& choice : choices) add_item(choice.word);
    for (const std::string_view form : value.forms) add_item(form);
  }
};

}  // namespace hperf::format
