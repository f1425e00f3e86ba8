#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "collector/analysis/call_graph.h"
#include "collector/exports/exports.h"
#include "collector/support/text.h"

namespace hperf::exports {
namespace {

// "self-ns" gives "SelfNs": the format allows only letters and digits.
std::string event_name(std::string_view metric) {
  std::string name;
  bool starts_word = true;
  for (const unsigned char letter : metric) {
    if (std::isalnum(letter) != 0) name += static_cast<char>(starts_word ? std::toupper(letter) : letter);
    starts_word = std::isalnum(letter) == 0;
  }
  return name;
}

// Spells a name out once, and gives its number after that.
class Abbreviations {
 public:
  std::string operator()(const std::string& name) {
    const auto [entry, added] = numbers_.try_emplace(name, numbers_.size() + 1);
    return added ? fmt::format("({}) {}", entry->second, name) : fmt::format("({})", entry->second);
  }

 private:
  std::map<std::string, size_t> numbers_;
};

using CostsByLine = std::map<int32_t, std::vector<int64_t>>;

// By function. Samples and waits know their lines, and all else stands at its function's definition.
std::map<Index, CostsByLine> own_costs(const Profile& profile, const std::vector<Metric>& metrics) {
  std::map<Index, CostsByLine> own;
  const auto add = [&](analysis::PathStep place, auto value_of) {
    std::vector<int64_t>& costs = own[place.function].try_emplace(place.line, metrics.size()).first->second;
    for (size_t which = 0; which < metrics.size(); ++which) costs[which] += value_of(metrics[which]);
  };
  const auto add_stack = [&](const Stack& stack, const StackCosts& costs) {
    add(analysis::path_with_lines(profile, stack, 1)[0],
        [&](const Metric& metric) { return metric.stack_cost != nullptr ? costs.*metric.stack_cost : 0; });
  };
  for (Index node = 0; node < std::ssize(profile.tree.nodes); ++node) {
    const Index function = profile.tree.nodes[node].function;
    add({function, profile.functions[function].line},
        [&](const Metric& metric) { return metric.stack_cost == nullptr ? metric.of(profile.tree, node) : 0; });
  }
  for (const Sample& sample : profile.samples) add_stack(sample, {sample.cpu_ns, sample.count});
  for (const Wait& wait : profile.waits) add_stack(wait, {.blocked_ns = wait.total_ns});
  return own;
}

}  // namespace

void write_callgrind(const Export& what, OutputFile& out) {
  const Profile& profile = what.profile;
  std::vector<Metric> metrics = measured_path_metrics(profile);
  std::stable_partition(metrics.begin(), metrics.end(),
                        [&](const Metric& metric) { return metric.key == what.metric.key; });
  std::vector<std::string> events;
  std::vector<int64_t> sums(metrics.size());
  for (size_t which = 0; which < metrics.size(); ++which) {
    events.push_back(event_name(metrics[which].key));
    for (Index node = 0; node < std::ssize(profile.tree.nodes); ++node)
      sums[which] += metrics[which].of(profile.tree, node);
  }
  out.write(fmt::format("# callgrind format\nversion: 1\ncreator: hperf\ncmd: {}\npositions: line\n",
                        printable(shell_join(first_process(profile).command))));
  out.write(fmt::format("events: {}\nsummary: {}\n", fmt::join(events, " "), fmt::join(sums, " ")));

  // Readers sum a function's total from the calls into it, so each thread's first function needs a caller too.
  const std::vector<std::string> names = exported_names(profile);
  Abbreviations files, functions;
  const auto line_of = [&](Index function) { return function == kNone ? 0 : profile.functions[function].line; };
  const auto place = [&](const char* file_key, const char* function_key, Index function) {
    const bool placed = function != kNone && !profile.functions[function].file.empty();
    return fmt::format("{}={}\n{}={}\n", file_key, files(placed ? printable(profile.functions[function].file) : "???"),
                       function_key, functions(function == kNone ? "[all threads]" : names[function]));
  };
  std::map<Index, CostsByLine> own = own_costs(profile, metrics);
  own[kNone].try_emplace(0, metrics.size());
  const std::vector<analysis::CallEdge> edges = analysis::call_edges(profile.tree, metrics);
  auto edge = edges.begin();
  for (const auto& [function, lines] : own) {
    out.write("\n" + place("fl", "fn", function));
    for (const auto& [line, costs] : lines) out.write(fmt::format("{} {}\n", line, fmt::join(costs, " ")));
    for (; edge != edges.end() && edge->caller == function; ++edge) {
      out.write(place("cfi", "cfn", edge->callee));
      // After "calls=0", readers take the costs for the caller's own.
      out.write(fmt::format("calls={} {}\n{} {}\n", std::max<int64_t>(edge->calls, 1), line_of(edge->callee),
                            line_of(function), fmt::join(edge->inclusive, " ")));
    }
  }
}

}  // namespace hperf::exports
