#include "collector/model/profile.h"
#include "collector/model/cpu.h"

#include <algorithm>
#include <tuple>

namespace hperf {
inline namespace model {
namespace {

// What one of a group's functions spends inside another of them is in that one's total already.
void set_joint_totals(const Profile& profile, const FunctionGroups& groups, std::vector<Function>& sums) {
  std::vector<Index> group_of(profile.functions.size(), kNone);
  for (Index group = 0; group < std::ssize(groups); ++group) {
    if (groups[group].size() < 2) continue;
    for (const Index function : groups[group]) group_of[function] = group;
    sums[group].costs.total_ns = sums[group].costs.outermost_ns = sums[group].cpu_total_ns = 0;
  }
  if (std::ranges::count(group_of, kNone) == std::ssize(group_of)) return;
  std::vector<int64_t> open_calls(profile.functions.size()), open_in_group(groups.size());
  int64_t cpu_so_far_ns = 0;
  const auto enter = [&](Index at) {
    const Node& node = profile.tree.nodes[at];
    if (const Index group = group_of[node.function]; group != kNone) {
      Function& sum = sums[group];
      if (open_in_group[group] == 0) sum.cpu_total_ns -= cpu_so_far_ns;
      if (open_in_group[group]++ == open_calls[node.function]++)
        sum.costs.total_ns = sum.costs.outermost_ns += node.costs.outermost_ns;
    }
    cpu_so_far_ns += node.costs.cpu_self_ns;
  };
  const auto leave = [&](Index at) {
    const Index function = profile.tree.nodes[at].function, group = group_of[function];
    if (group == kNone) return;
    --open_calls[function];
    if (--open_in_group[group] == 0) sums[group].cpu_total_ns += cpu_so_far_ns;
  };
  walk(profile.tree, enter, leave);
}

void add_function(const Function& other, Function& sum) {
  if (other.timed()) sum.kind = other.kind;
  sum.costs += other.costs;
  sum.unhooked |= other.unhooked;
  sum.running = sum.running + other.running;
  sum.waiting = sum.waiting + other.waiting;
  if (other.min_ns && other.max_ns) sum.widen(*other.min_ns, *other.max_ns);
  sum.latency.insert(sum.latency.end(), other.latency.begin(), other.latency.end());
  for (size_t which = 0; which < sum.counters.size(); ++which) sum.counters[which] += other.counters[which];
}

// Each range of the sum is as wide as those of its parts together.
void join_ranges(const Profile& profile, const std::vector<Index>& functions, Function& sum) {
  const auto join = [&](std::optional<TimeRange> Function::*range, auto amount_of) {
    std::optional<TimeRange>& joined = (sum.*range = std::nullopt);
    for (const Index index : functions) {
      const Function& part = profile.functions[index];
      if (!(part.*range)) continue;
      if (!joined) joined = {amount_of(sum), amount_of(sum)};
      joined->low = std::max<int64_t>(0, joined->low - (amount_of(part) - (part.*range)->low));
      joined->high += (part.*range)->high - amount_of(part);
    }
  };
  join(&Function::self_range, [](const Function& function) { return function.costs.self_ns; });
  join(&Function::total_range, [](const Function& function) { return function.costs.total_ns; });
  join(&Function::median_range, [](const Function& function) { return percentile_ns(function, 0.5).value_or(0); });
}

}  // namespace

const char* ending_name(EndingKind kind) {
  switch (kind) {
    case EndingKind::kUnknown: break;
    case EndingKind::kExit: return "exit";
    case EndingKind::kSignal: return "signal";
    case EndingKind::kExec: return "exec";
    case EndingKind::kKilled: return "killed";
    case EndingKind::kRunning: return "running";
  }
  return "";
}

const char* timing_name(Timing timing) {
  switch (timing) {
    case Timing::kExact: break;
    case Timing::kFast: return "fast";
    case Timing::kLean: return "lean";
  }
  return "exact";
}

const Process& first_process(const Profile& profile) {
  return *std::min_element(profile.processes.begin(), profile.processes.end(), [](const Process& a, const Process& b) {
    return std::tuple(!a.first, a.rank, a.start_ns) < std::tuple(!b.first, b.rank, b.start_ns);
  });
}

void drop_arguments(Profile& profile) {
  for (Process& process : profile.processes) process.command.resize(std::min<size_t>(process.command.size(), 1));
}

Index counter_index(const Profile& profile, std::string_view name) {
  for (size_t which = 0; which < profile.counters.size(); ++which) {
    if (profile.counters[which].name == name && profile.counters[which].available) return static_cast<Index>(which);
  }
  return kNone;
}

Costs overall_costs(const Profile& profile) {
  Costs sum;
  for (const Function& function : profile.functions) sum += function.costs;
  sum.total_ns = sum.self_ns;
  return sum;
}

Function whole_run(const Profile& profile) {
  Function run{.costs = overall_costs(profile), .counters = std::vector<int64_t>(profile.counters.size())};
  if (!has_timed_calls(profile)) run.kind = FunctionKind::kUnwound;
  run.costs.cpu_self_ns = run.cpu_total_ns = cpu_totals(profile).own_ns();
  run.running = {static_cast<Amount>(run.cpu_total_ns), is_sampled(profile) ? Standing::kSampled : Standing::kAbsent};
  run.waiting = Value::exact(run.costs.blocked_ns);
  run.costs.estimated = run.costs.callee_estimated = false;
  if (profile.heap) static_cast<HeapCosts&>(run.costs) = profile.heap->totals;
  for (const Function& function : profile.functions) {
    for (size_t which = 0; which < function.counters.size(); ++which) run.counters[which] += function.counters[which];
  }
  return run;
}

bool knows_lost_blocks(const Profile& profile) { return profile.heap && !profile.unrecorded.contains("lost-bytes"); }

bool knows_mappings(const Profile& profile) { return profile.heap && !profile.unrecorded.contains("mapped-bytes"); }

const Process* largest_resident_process(const Profile& profile) {
  const Process* largest = nullptr;
  int64_t most = 0;
  for (const Process& process : profile.processes) {
    if (!process.heap || !process.heap->resident || process.heap->resident->bytes <= most) continue;
    largest = &process;
    most = process.heap->resident->bytes;
  }
  return largest;
}

bool has_timed_calls(const Profile& profile) {
  const Costs overall = overall_costs(profile);
  return overall.calls != 0 || overall.total_ns != 0;
}

std::vector<bool> mask_of(const Profile& profile, const std::vector<Index>& functions) {
  std::vector<bool> mask(profile.functions.size());
  for (const Index function : functions) mask[function] = true;
  return mask;
}

Function sum_of(const Profile& profile, const std::vector<Index>& functions) {
  return sums_of(profile, {functions})[0];
}

std::vector<Function> sums_of(const Profile& profile, const FunctionGroups& groups) {
  std::vector<Function> sums;
  sums.reserve(groups.size());
  for (const std::vector<Index>& group : groups) {
    Function& sum = sums.emplace_back(group.empty() ? Function() : profile.functions[group[0]]);
    for (size_t at = 1; at < group.size(); ++at) add_function(profile.functions[group[at]], sum);
    if (group.size() > 1) sort_latency(sum);
  }
  set_joint_totals(profile, groups, sums);
  for (size_t at = 0; at < groups.size(); ++at) {
    if (groups[at].size() > 1) join_ranges(profile, groups[at], sums[at]);
  }
  return sums;
}

Index add_marker(Profile& profile, const std::string& name) {
  Function& marker = profile.functions.emplace_back();
  marker.name = marker.signature = name;
  marker.kind = FunctionKind::kMarker;
  marker.counters.resize(profile.counters.size());
  for (Rank& rank : profile.ranks) {
    rank.functions.emplace_back();
    rank.plumbing_ns.emplace_back();
  }
  return static_cast<Index>(profile.functions.size()) - 1;
}

bool is_thinned(const Profile& profile) {
  return std::any_of(profile.threads.begin(), profile.threads.end(), [](const Thread& thread) {
    return thread.dropped_events > 0 || thread.timeline.omitted_calls > 0;
  });
}

HookCost costliest_hooks(const Profile& profile) {
  HookCost most;
  for (const Process& process : profile.processes) {
    if (process.hook_ns && process.hook_ns->inside + process.hook_ns->outside > most.inside + most.outside)
      most = *process.hook_ns;
  }
  return most;
}

double hook_ns(const Profile& profile) {
  const HookCost most = costliest_hooks(profile);
  return most.inside + most.outside;
}

int64_t thread_count(const Profile& profile) {
  int64_t count = 0;
  for (const Thread& thread : profile.threads) count += std::max<int64_t>(thread.merged_threads, 1);
  return count;
}

}  // namespace model
}  // namespace hperf
