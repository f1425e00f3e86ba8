// Functions and places, by the names that the page shows.
#include <algorithm>
#include <cctype>
#include <cmath>
#include <unordered_map>

#include "collector/analysis/names.h"
#include "collector/page/data.h"
#include "collector/support/text.h"
#include "collector/symbols/names.h"
#include "collector/symbols/shown_name.h"

namespace hperf::page {
namespace {

constexpr size_t kMaxStackFrames = 64;
constexpr size_t kLongestDifference = 32;
// Three instantiations can differ in two places, of which the first tells only one apart.
constexpr int kMaxDifferences = 3;

bool is_in_word(const std::string& text, size_t at) {
  return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
}

// The whole words of each text that lie between the start and the end that they all share.
std::vector<std::string> differences(const std::vector<std::string>& texts) {
  const std::string& first = texts[0];
  size_t head = first.size(), tail = first.size();
  for (const std::string& text : texts)
    head = std::min<size_t>(head, std::ranges::mismatch(first, text).in1 - first.begin());
  while (head > 0 && is_in_word(first, head - 1)) --head;
  for (const std::string& text : texts) {
    const auto shared = std::mismatch(first.rbegin(), first.rend(), text.rbegin(), text.rend()).first - first.rbegin();
    tail = std::min({tail, static_cast<size_t>(shared), text.size() - head});
  }
  while (tail > 0 && is_in_word(first, first.size() - tail)) --tail;
  std::vector<std::string> parts;
  parts.reserve(texts.size());
  for (const std::string& text : texts) {
    const std::string part(trim(std::string_view(text).substr(head, text.size() - head - tail)));
    parts.push_back(part.size() > kLongestDifference ? part.substr(0, kLongestDifference) + "…" : part);
  }
  return parts;
}

std::vector<std::vector<size_t>> groups_of_alike(const std::vector<std::string>& names) {
  std::unordered_map<std::string_view, std::vector<size_t>> owners;
  for (size_t at = 0; at < names.size(); ++at) owners[names[at]].push_back(at);
  std::vector<std::vector<size_t>> groups;
  for (auto& [name, group] : owners) {
    if (group.size() > 1) groups.push_back(std::move(group));
  }
  return groups;
}

// A short name drops scopes and template arguments. Where those are all that differs, the difference is added.
std::vector<std::string> short_names(const std::vector<const Function*>& functions,
                                     const std::vector<std::string>& names) {
  std::vector<std::string> shown;
  shown.reserve(names.size());
  for (const std::string& name : names) {
    const size_t number = name.rfind(" #");
    const bool is_numbered = number != std::string::npos && functions[shown.size()]->kind != FunctionKind::kScope;
    shown.push_back(symbols::ends_of(is_numbered ? name.substr(0, number) : name).with_class);
  }
  for (int round = 0; round < kMaxDifferences; ++round) {
    for (const std::vector<size_t>& group : groups_of_alike(shown)) {
      std::vector<std::string> texts;
      texts.reserve(group.size());
      for (const size_t at : group) texts.push_back(functions[at]->name);
      if (std::ranges::count(texts, texts[0]) == std::ssize(texts))
        std::ranges::transform(group, texts.begin(), [&](size_t at) { return functions[at]->signature; });
      if (std::ranges::count(texts, texts[0]) == std::ssize(texts)) continue;
      const std::vector<std::string> parts = differences(texts);
      for (size_t at = 0; at < group.size(); ++at) shown[group[at]] += parts[at].empty() ? "" : " ‹" + parts[at] + "›";
    }
  }
  for (const std::vector<size_t>& group : groups_of_alike(shown)) {
    for (size_t at = 1; at < group.size(); ++at) shown[group[at]] += " #" + std::to_string(at + 1);
  }
  return shown;
}

}  // namespace

Json place_data(const std::string& file, int32_t line) {
  return {{"file", file.empty() ? Json() : Json(file)}, {"line", line == 0 ? Json() : Json(line)}};
}

Json entry_data(const analysis::StackEntry& entry) {
  Json data = place_data(entry.file, entry.line);
  data.update({{"fn", entry.function}, {"inlined", entry.inlined}});
  return data;
}

Json stack_data(const Profile& profile, const Stack& stack) {
  std::vector<analysis::StackEntry> entries = analysis::stack_entries(profile, stack, kMaxStackFrames + 1);
  const bool cut = entries.size() > kMaxStackFrames;
  if (cut) entries.pop_back();
  return {{"places", column(entries, entry_data)}, {"cut", cut}};
}

Json names_data(const std::vector<const Function*>& functions, const std::vector<std::string>& names) {
  const std::vector<std::string> shown = short_names(functions, names);
  size_t at = 0;
  return column(functions, [&](const Function* function) {
    Json data = place_data(function->file, function->line);
    data.update({{"name", names[at]},
                 {"shortName", shown[at]},
                 {"ownName", symbols::ends_of(names[at]).alone},
                 {"plainName", symbols::without_template_arguments(symbols::without_anonymous_namespaces(names[at]))},
                 {"signature", function->signature},
                 {"plumbing", is_plumbing(*function)}});
    ++at;
    return data;
  });
}

Json functions_data(const Profile& profile) {
  std::vector<const Function*> functions;
  functions.reserve(profile.functions.size());
  for (const Function& function : profile.functions) functions.push_back(&function);
  Json data = names_data(functions, analysis::distinct_names(profile));
  for (size_t at = 0; at < functions.size(); ++at) {
    data[at]["tooShort"] = functions[at]->too_short;
    data[at]["latency"] = column(functions[at]->latency, [](const LatencyBucket& bucket) {
      return Json::array({std::llround(bucket.ns), bucket.calls});
    });
  }
  return data;
}

}  // namespace hperf::page
