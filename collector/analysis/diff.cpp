#include "collector/analysis/diff.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "collector/analysis/overview.h"

namespace hperf {
namespace {

constexpr double kLeastTimeChange = 0.05;

constexpr int kLoosest = 4;

// From strict to loose. A fix may well change a function's parameters or move it to another file.
std::string match_key(const Function& function, int strictness) {
  // A new lambda renumbers those after it. So they pair up in order if there are as many, and otherwise by line.
  if (const std::optional<std::string> lambda = unnumbered_lambda(function); lambda && function.line > 0)
    return *lambda + '\n' + short_location(function.file, strictness == kLoosest ? function.line : 0);
  const std::string& name = strictness < 3 ? function.signature : function.name;
  const std::string file = strictness == 0       ? function.file + '\n' + function.module
                           : strictness % 2 == 1 ? short_location(function.file, 0)
                                                 : "";
  return name + '\n' + file + (function.kind == FunctionKind::kScope ? "\nscope" : "");
}

// Gives the row of each of a profile's functions, and adds rows for new ones.
std::vector<Index> match_functions(const Profile& profile, std::vector<FunctionDiff>& rows) {
  std::vector<Index> places(profile.functions.size(), kNone);
  std::vector<bool> taken(rows.size());
  const auto in_source_order = [](const Function& a, const Function& b) {
    return std::tie(a.file, a.line, a.address) < std::tie(b.file, b.line, b.address);
  };
  for (int strictness = 0; strictness <= kLoosest; ++strictness) {
    std::unordered_map<std::string, std::pair<std::vector<Index>, std::vector<Index>>> groups;
    for (Index row = 0; row < static_cast<Index>(taken.size()); ++row) {
      if (!taken[row]) groups[match_key(rows[row].function, strictness)].first.push_back(row);
    }
    for (Index at = 0; at < static_cast<Index>(places.size()); ++at) {
      if (places[at] == kNone) groups[match_key(profile.functions[at], strictness)].second.push_back(at);
    }
    for (auto& [key, group] : groups) {
      auto& [known, found] = group;
      if (known.size() != found.size()) continue;
      std::sort(known.begin(), known.end(),
                [&](Index a, Index b) { return in_source_order(rows[a].function, rows[b].function); });
      std::sort(found.begin(), found.end(),
                [&](Index a, Index b) { return in_source_order(profile.functions[a], profile.functions[b]); });
      for (size_t at = 0; at < known.size(); ++at) {
        places[found[at]] = known[at];
        taken[known[at]] = true;
      }
    }
  }
  for (size_t at = 0; at < places.size(); ++at) {
    if (places[at] == kNone) {
      places[at] = static_cast<Index>(rows.size());
      rows.emplace_back();
    }
    rows[places[at]].function = profile.functions[at];
  }
  return places;
}

// The two-sided 95% point of Student's t.
double t_value(double degrees) {
  constexpr std::array kSmall = {12.71, 4.30, 3.18, 2.78, 2.57};
  return degrees < kSmall.size() + 1 ? kSmall[static_cast<size_t>(std::max(degrees, 1.0)) - 1] : 1.96 + 2.9 / degrees;
}

struct Sample {
  double runs = 0;
  double mean = 0;
  double squares = 0;  // Summed squared distance from the mean.
  bool measured = true;

  void add(std::optional<int64_t> value) {
    measured &= value.has_value();
    const double step = static_cast<double>(value.value_or(0)) - mean;
    mean += step / ++runs;
    squares += step * step * (runs - 1) / runs;
  }
};

Change compare(const Sample& before, const Sample& after, bool is_time) {
  Change change;
  if (before.measured) change.before = before.mean;
  if (after.measured) change.after = after.mean;
  if (!before.measured || !after.measured) return change;
  if (const double degrees = before.runs + after.runs - 2; degrees > 0) {
    const double variance = (before.squares + after.squares) / degrees;
    change.noise = t_value(degrees) * std::sqrt(variance * (1 / before.runs + 1 / after.runs));
  }
  const double size = std::abs(change.delta());
  if (size == 0) return change;
  const bool slight = size <= change.noise.value_or(0) || (is_time && size < kLeastTimeChange * before.mean);
  change.verdict = slight ? Verdict::kNoise : is_time && !change.noise ? Verdict::kUnverified : Verdict::kChanged;
  return change;
}

struct Run {
  const Profile* profile;
  std::vector<Index> rows;       // For each of its functions.
  std::vector<Index> functions;  // For each row, or kNone.
};

using RunsBySide = std::array<std::vector<Run>, 2>;

Change compare(const RunsBySide& sides, bool is_time, const std::function<std::optional<int64_t>(const Run&)>& value) {
  std::array<Sample, 2> samples;
  for (size_t side = 0; side < sides.size(); ++side) {
    for (const Run& run : sides[side]) samples[side].add(value(run));
  }
  return compare(samples[0], samples[1], is_time);
}

struct Measured {
  Costs costs;
  bool timed = false;
  bool heap = false;
};

Changes compare_costs(const RunsBySide& sides, const std::function<Measured(const Run&)>& costs_in) {
  const auto of_calls = [&](int64_t Costs::*field, bool is_time) {
    return compare(sides, is_time, [&](const Run& run) {
      const Measured measured = costs_in(run);
      return measured.timed ? std::optional(measured.costs.*field) : std::nullopt;
    });
  };
  const auto of_heap = [&](int64_t HeapCosts::*field) {
    return compare(sides, false, [&](const Run& run) {
      const Measured measured = costs_in(run);
      return measured.heap ? std::optional(measured.costs.heap.*field) : std::nullopt;
    });
  };
  return {of_calls(&Costs::calls, false),    of_heap(&HeapCosts::allocs),     of_heap(&HeapCosts::alloc_bytes),
          of_heap(&HeapCosts::leaked_bytes), of_heap(&HeapCosts::peak_bytes), of_calls(&Costs::total_ns, true),
          of_calls(&Costs::self_ns, true)};
}

bool has_calls(const Profile& profile) {
  return std::any_of(profile.processes.begin(), profile.processes.end(),
                     [](const Process& process) { return process.instrumented; });
}

void compare_function(const RunsBySide& sides, Index row, FunctionDiff& result) {
  result.changes = compare_costs(sides, [&](const Run& run) {
    const bool heap = run.profile->heap.has_value();
    if (run.functions[row] == kNone) return Measured{{}, result.function.timed() && has_calls(*run.profile), heap};
    const Function& function = run.profile->functions[run.functions[row]];
    return Measured{function.costs, function.timed(), heap && !function.allocates_for_caller};
  });
  const auto has_it = [&](const Run& run) { return run.functions[row] != kNone; };
  const auto spread = [&](const Run& run) -> std::optional<RankSpread> {
    if (run.profile->ranks.size() < 2 || !has_it(run) || !result.function.timed()) return std::nullopt;
    return rank_spread(*run.profile, run.functions[row], &RankCosts::self_ns);
  };
  const auto estimates_it = [&](const Run& run) {
    return has_it(run) && run.profile->functions[run.functions[row]].costs.self_estimated();
  };
  result.estimated_before = std::any_of(sides[0].begin(), sides[0].end(), estimates_it);
  result.estimated_after = std::any_of(sides[1].begin(), sides[1].end(), estimates_it);
  result.in_before = std::any_of(sides[0].begin(), sides[0].end(), has_it);
  result.in_after = std::any_of(sides[1].begin(), sides[1].end(), has_it);
  result.ranks_before = spread(sides[0].back());
  result.ranks_after = spread(sides[1].back());
}

void divide(Costs& costs, int64_t runs) {
  HeapCosts& heap = costs.heap;
  for (int64_t* value : {&costs.calls, &costs.total_ns, &costs.self_ns, &heap.allocs, &heap.alloc_bytes, &heap.leaks,
                         &heap.leaked_bytes, &heap.peak_bytes, &heap.temporaries}) {
    *value = (*value + runs / 2) / runs;
  }
}

void merge_trees(const RunsBySide& sides, Diff& diff) {
  TreeBuilder shape;
  std::array<std::vector<Costs>, 2> sums;
  for (size_t side = 0; side < sides.size(); ++side) {
    for (const Run& run : sides[side]) {
      std::vector<Index> places;
      for (const Node& node : run.profile->tree.nodes) {
        places.push_back(shape.child(node.parent == kNone ? kNone : places[node.parent], run.rows[node.function]));
        sums[side].resize(shape.tree().nodes.size());
        sums[side][places.back()] += node.costs;
      }
    }
  }
  diff.before_tree = diff.after_tree = shape.take();
  for (size_t side = 0; side < sides.size(); ++side) {
    CallTree& tree = side == 0 ? diff.before_tree : diff.after_tree;
    for (size_t node = 0; node < sums[side].size(); ++node) {
      divide(tree.nodes[node].costs = sums[side][node], static_cast<int64_t>(sides[side].size()));
    }
  }
}

}  // namespace

Diff diff_profiles(const std::vector<Profile>& before, const std::vector<Profile>& after) {
  Diff diff{.before_runs = before.size(), .after_runs = after.size()};
  RunsBySide sides;
  for (const Profile& profile : before) sides[0].push_back({&profile, match_functions(profile, diff.functions)});
  for (const Profile& profile : after) sides[1].push_back({&profile, match_functions(profile, diff.functions)});
  for (std::vector<Run>& side : sides) {
    for (Run& run : side) {
      diff.cut_short |= was_cut_short(*run.profile);
      run.functions.assign(diff.functions.size(), kNone);
      for (size_t at = 0; at < run.rows.size(); ++at) run.functions[run.rows[at]] = static_cast<Index>(at);
    }
  }
  for (size_t row = 0; row < diff.functions.size(); ++row)
    compare_function(sides, static_cast<Index>(row), diff.functions[row]);
  diff.wall_ns = compare(sides, true, [](const Run& run) { return run.profile->end_ns - run.profile->start_ns; });
  diff.overall = compare_costs(sides, [](const Run& run) {
    Costs costs = overall_costs(*run.profile);
    // From the threads, because folding the standard library away loses its calls.
    costs.calls = 0;
    for (const Thread& thread : run.profile->threads) costs.calls += thread.calls;
    if (run.profile->heap) costs.heap = run.profile->heap->totals;
    return Measured{costs, has_calls(*run.profile), run.profile->heap.has_value()};
  });
  merge_trees(sides, diff);
  return diff;
}

const char* verdict_name(Verdict verdict) {
  switch (verdict) {
    case Verdict::kNoise: return "noise";
    case Verdict::kUnverified: return "unverified";
    case Verdict::kChanged: return "changed";
    default: return "same";
  }
}

}  // namespace hperf
