#include "collector/analysis/diff.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "collector/analysis/caveats.h"
#include "collector/analysis/matching.h"
#include "collector/analysis/noise.h"
#include "collector/analysis/overview.h"
#include "collector/analysis/student_t.h"
#include "collector/model/cpu.h"

namespace hperf::analysis {
namespace {

constexpr double kLeastTimeChange = 0.05;
// Samples are blind to a machine that was slower in one of two runs.
constexpr double kLeastSampledChangeOfOneRun = 0.25;

// One metric over the runs of one side.
struct Series {
  double runs = 0;
  double mean = 0;
  double squares = 0;  // Summed squared distance from the mean.
  double sampling_variances = 0;
  bool measured = true;
  bool estimated = false;
  bool sampled = false;
  bool too_short = true;                   // In every run.
  std::optional<Disturbance> disturbance;  // Of a function, in the last run.

  void add(const Value& value, double variance_of_samples) {
    measured &= value.known() && value.standing != Standing::kAtLeast;
    estimated |= value.standing == Standing::kEstimated;
    sampled |= value.standing == Standing::kSampled;
    too_short &= value.standing == Standing::kAtMost;
    const double step = static_cast<double>(value.amount) - mean;
    mean += step / ++runs;
    squares += step * step * (runs - 1) / runs;
    sampling_variances += variance_of_samples;
  }

  Value value() const {
    return !measured ? Value() : sampled ? Value{mean, Standing::kSampled} : Value::measured(mean, estimated);
  }
};

struct ComparedRun {
  const Profile* profile;
  std::vector<Index> rows;       // For each of its functions.
  std::vector<Index> functions;  // For each row, or kNone.
  std::vector<Metric> metrics;   // For each of Diff::metrics.
  bool instrumented = false;
  double sample_period_ns = 0;
  double profiler_ns = 0;
  double preempted_ns = 0;
};

class Comparer {
 public:
  Comparer(const std::vector<Profile>& before, const std::vector<Profile>& after, Diff& diff) : diff_(diff) {
    for (const Profile& profile : before) add_run(profile, sides_[0]);
    for (const Profile& profile : after) add_run(profile, sides_[1]);
    for (const MetricDefinition& metric : metric_table()) {
      if (!metric.describes_functions()) diff_.metrics.push_back(metric);
    }
    for (std::vector<ComparedRun>& side : sides_) {
      for (ComparedRun& run : side) {
        run.functions.assign(diff_.functions.size(), kNone);
        for (size_t at = 0; at < run.rows.size(); ++at) run.functions[run.rows[at]] = static_cast<Index>(at);
        for (const MetricDefinition& metric : diff_.metrics) run.metrics.emplace_back(metric, *run.profile);
      }
    }
    if (const size_t runs = before.size() + after.size(); runs > 2) t_ = student_t_95(static_cast<double>(runs - 2));
  }

  void compare_function(Index row) {
    FunctionDiff& result = diff_.functions[row];
    Function absent{.running = Value::exact(0), .waiting = Value::exact(0)};
    result.changes = compare_all(true, [&](const ComparedRun& run) -> const Function& {
      if (run.functions[row] != kNone) return run.profile->functions[run.functions[row]];
      absent.kind = result.function.timed() && run.instrumented ? FunctionKind::kFunction : FunctionKind::kUnwound;
      absent.counters.resize(run.profile->counters.size());
      return absent;
    });
    const auto has_it = [&](const ComparedRun& run) { return run.functions[row] != kNone; };
    const auto spread = [&](const ComparedRun& run) -> std::optional<RankSpread> {
      if (run.profile->ranks.size() < 2 || !has_it(run) || !result.function.timed()) return std::nullopt;
      return rank_spread(*run.profile, run.functions[row], &CallCosts::self_ns);
    };
    const auto estimates_it = [&](const ComparedRun& run) {
      return has_it(run) && run.profile->functions[run.functions[row]].costs.self_estimated();
    };
    result.estimated = std::ranges::any_of(sides_[0], estimates_it) || std::ranges::any_of(sides_[1], estimates_it);
    result.in_before = std::ranges::any_of(sides_[0], has_it);
    result.in_after = std::ranges::any_of(sides_[1], has_it);
    result.ranks_before = spread(sides_[0].back());
    result.ranks_after = spread(sides_[1].back());
  }

  void compare_whole_runs() {
    diff_.overall = compare_all(false, [](const ComparedRun& run) {
      Function whole = whole_run(*run.profile);
      whole.kind = run.instrumented ? FunctionKind::kFunction : FunctionKind::kUnwound;
      // From the threads, because folding the standard library away loses its calls.
      whole.costs.calls = 0;
      for (const Thread& thread : run.profile->threads) whole.costs.calls += thread.calls;
      return whole;
    });
  }

  void merge_trees() {
    KeyIndex paths;
    DiffTree& tree = diff_.tree;
    std::array<std::vector<std::vector<Index>>, 2> places;  // [side][run][node]
    for (size_t side = 0; side < sides_.size(); ++side) {
      for (const ComparedRun& run : sides_[side]) {
        std::vector<Index>& own = places[side].emplace_back();
        for (const Node& node : run.profile->tree.nodes) {
          const Index parent = node.parent == kNone ? kNone : own[node.parent];
          own.push_back(static_cast<Index>(paths.add(KeyIndex::pair(parent, run.rows[node.function]))));
          if (own.back() < std::ssize(tree.parents)) continue;
          tree.parents.push_back(parent);
          tree.functions.push_back(run.rows[node.function]);
        }
      }
    }
    for (size_t which = 0; which < diff_.metrics.size(); ++which) {
      tree.before.push_back(mean_by_path(sides_[0], places[0], which));
      tree.after.push_back(mean_by_path(sides_[1], places[1], which));
    }
  }

 private:
  void add_run(const Profile& profile, std::vector<ComparedRun>& side) {
    side.push_back(
        {.profile = &profile,
         .rows = match_functions(profile, diff_.functions),
         .instrumented = std::ranges::any_of(profile.processes, &Process::instrumented),
         .sample_period_ns = sample_period_ns(profile),
         .profiler_ns = static_cast<double>(cpu_totals(profile).samples.value_or(SampleTotals()).profiler_ns),
         .preempted_ns = preempted_ns(profile)});
    diff_.cut_short |= was_cut_short(profile);
    for (const MetricDefinition& metric : function_metrics(profile)) {
      if (diff_.position_of(metric.key) == diff_.metrics.size()) diff_.metrics.push_back(metric);
    }
  }

  Change compare(const Series& before, const Series& after, const MetricDefinition& metric) const {
    Change change{before.value(), after.value()};
    if (!change.on_both_sides()) return change;
    if (t_) {
      const double variance = (before.squares + after.squares) / (before.runs + after.runs - 2);
      change.noise = *t_ * std::sqrt(variance * (1 / before.runs + 1 / after.runs));
    }
    const double of_samples =
        before.sampling_variances / (before.runs * before.runs) + after.sampling_variances / (after.runs * after.runs);
    if (of_samples > 0) change.noise = std::max(change.noise.value_or(0), sampling_noise(of_samples));
    const double size = std::abs(change.delta());
    if (size == 0) return change;

    const auto& [smaller, larger] = std::minmax(before, after, [](auto& a, auto& b) { return a.mean < b.mean; });
    double by_chance = change.noise.value_or(0);
    if (!t_ && metric.source == Source::kSamples && larger.disturbance) {
      by_chance = std::max(by_chance, kLeastSampledChangeOfOneRun * smaller.mean);
    } else if (!t_ && varies(metric) && larger.disturbance) {
      by_chance += single_run_noise(metric, smaller.mean, *larger.disturbance);
    }
    const bool slight = size <= by_chance || (varies(metric) && size < kLeastTimeChange * before.mean) ||
                        (before.too_short && after.too_short);
    const bool is_tested = t_ || (change.noise && larger.disturbance);
    change.verdict = slight ? Verdict::kNoise : varies(metric) && !is_tested ? Verdict::kUnverified : Verdict::kChanged;
    return change;
  }

  // `subject_in(run)` gives the function to measure, or else the whole run.
  template <typename SubjectIn>
  std::vector<Change> compare_all(bool of_function, SubjectIn subject_in) const {
    std::vector<std::array<Series, 2>> series(diff_.metrics.size());
    for (size_t side = 0; side < sides_.size(); ++side) {
      for (const ComparedRun& run : sides_[side]) {
        const Function& subject = subject_in(run);
        for (size_t which = 0; which < series.size(); ++which) {
          const Metric& metric = run.metrics[which];
          const Value value = metric.own_value(subject);
          const bool counts_samples = metric.stack_cost == &StackCosts::samples;
          const double weight = value.standing == Standing::kSampled ? run.sample_period_ns : counts_samples;
          // A run's CPU time is the kernel's account. Only the profiler's part, which is taken out, is sampled.
          const double sampled = of_function || counts_samples ? static_cast<double>(value.amount) : run.profiler_ns;
          series[which][side].add(value, sampling_variance(sampled, weight));
          if (of_function) series[which][side].disturbance = disturbance_of(subject, metric, run);
        }
      }
    }
    std::vector<Change> changes;
    changes.reserve(series.size());
    for (const auto& [before, after] : series) changes.push_back(compare(before, after, diff_.metrics[changes.size()]));
    return changes;
  }

  static Disturbance disturbance_of(const Function& function, const Metric& metric, const ComparedRun& run) {
    const std::optional<TimeRange> range = metric.range != nullptr ? function.*metric.range : std::nullopt;
    const int64_t hooks_ns = range ? range->high - range->low : metric.is_timed() ? function.costs.hooks_ns : 0;
    return {run.preempted_ns, static_cast<double>(hooks_ns), static_cast<double>(function.costs.calls)};
  }

  std::vector<int64_t> mean_by_path(const std::vector<ComparedRun>& side, const std::vector<std::vector<Index>>& places,
                                    size_t which) const {
    std::vector<int64_t> values(diff_.metrics[which].adds_up() ? diff_.tree.parents.size() : 0);
    for (size_t run = 0; run < side.size(); ++run) {
      const Metric& metric = side[run].metrics[which];
      if (!metric.adds_up() || !metric.available()) continue;
      for (Index node = 0; node < std::ssize(places[run]); ++node)
        values[places[run][node]] += metric.of(side[run].profile->tree, node);
    }
    for (int64_t& value : values) value = (value + std::ssize(side) / 2) / std::ssize(side);
    return values;
  }

  Diff& diff_;
  std::array<std::vector<ComparedRun>, 2> sides_;
  std::optional<double> t_;  // If a side has several runs.
};

}  // namespace

size_t Diff::position_of(std::string_view key) const {
  return std::ranges::find(metrics, key, &MetricDefinition::key) - metrics.begin();
}

Diff diff_profiles(const std::vector<Profile>& before, const std::vector<Profile>& after) {
  Diff diff{.before_runs = before.size(), .after_runs = after.size()};
  Comparer comparer(before, after, diff);
  for (Index row = 0; row < std::ssize(diff.functions); ++row) comparer.compare_function(row);
  comparer.compare_whole_runs();
  comparer.merge_trees();
  diff.caveats = find_caveats(before, after, diff);
  return diff;
}

const char* verdict_name(Verdict verdict) {
  switch (verdict) {
    case Verdict::kSame: break;
    case Verdict::kNoise: return "noise";
    case Verdict::kUnverified: return "unverified";
    case Verdict::kChanged: return "changed";
  }
  return "same";
}

}  // namespace hperf::analysis
