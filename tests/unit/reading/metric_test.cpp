#include "collector/model/metric.h"

#include <gmock/gmock.h>

#include <set>

#include "collector/analysis/check.h"
#include "collector/analysis/diff.h"
#include "collector/analysis/selection.h"
#include "collector/analysis/student_t.h"
#include "collector/support/error.h"
#include "tests/unit/reading/profiles.h"

namespace hperf {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

// "nap" waits for 9 of its 10 ms, and "spin" runs for all of its 20 ms.
Profile counted_profile(int64_t instructions_of_spin = 3000) {
  Profile profile = profile_with({"nap", "spin"});
  for (const char* name : {"cpu-time", "cycles", "instructions"}) profile.counters.push_back({name, true});
  profile.tree.nodes = {{kNone, 0, {{1, 10'000'000, 10'000'000}}}, {kNone, 1, {{1, 20'000'000, 20'000'000}}}};
  profile.tree.counters = {{1'000'000, 20'000'000}, {100, 1000}, {50, instructions_of_spin}};
  set_outermost_times(profile.tree);
  sum_functions(profile);
  return profile;
}

TEST(Metrics, EachRowHasOneWayToItsValue) {
  std::set<std::string_view> names;
  for (const MetricDefinition& row : metric_table()) {
    SCOPED_TRACE(row.key);
    EXPECT_TRUE(names.insert(row.name()).second);
    EXPECT_FALSE(row.label.empty());
    EXPECT_EQ(row.is_recorded() + row.is_counter() + (row.of_single_calls != nullptr) + (row.of_run != nullptr) +
                  (row.formula != nullptr) + (row.stack_cost != nullptr) +
                  (row.of_function != nullptr && row.formula == nullptr),
              1);
    EXPECT_EQ(row.key.ends_with("-ns"), row.unit == Unit::kNanoseconds && !row.is_counter());
    // A node has no distribution of calls, and no fractions.
    EXPECT_TRUE(!row.adds_up() || (is_whole(row.unit) && row.of_single_calls == nullptr && row.of_run == nullptr));
    for (const std::string_view operand : row.operands) {
      const MetricDefinition* known = find_definition(operand);
      EXPECT_TRUE(known == nullptr || !row.adds_up() || known->adds_up());
    }
  }
}

TEST(Metrics, EachStandingHasItsMark) {
  std::vector<std::string> texts;
  for (const Standing standing : {Standing::kAbsent, Standing::kExact, Standing::kEstimated, Standing::kSampled,
                                  Standing::kAtMost, Standing::kAtLeast, Standing::kRange})
    texts.push_back(format_value({20, standing, 10, 40}, Unit::kNanoseconds));
  EXPECT_THAT(texts, ElementsAre("-", "20 ns", "~20 ns", "≈20 ns", "<40 ns", "≥10 ns", "10 ns..40 ns"));
  EXPECT_EQ(format_value(Value::exact(8'999'999'999'999'999'999), Unit::kCount), "8,999,999,999,999,999,999");
}

TEST(Metrics, AValueKnowsItsStanding) {
  Profile profile = counted_profile();
  profile.processes[0].hook_ns = {10, 15};
  Function& nap = profile.functions[0];
  nap.widen(5, 500);
  nap.costs.callee_estimated = true;
  const auto standing = [&](const char* name) { return require_function_metric(profile, name).of(nap).standing; };
  EXPECT_EQ(standing("allocs"), Standing::kAbsent);
  EXPECT_EQ(standing("p50"), Standing::kAbsent);
  EXPECT_EQ(standing("calls"), Standing::kExact);
  EXPECT_EQ(standing("total"), Standing::kExact);
  EXPECT_EQ(standing("self"), Standing::kEstimated);
  EXPECT_EQ(standing("waiting"), Standing::kEstimated);
  EXPECT_EQ(standing("min"), Standing::kAtMost);
  EXPECT_EQ(standing("max"), Standing::kExact);
}

TEST(Metrics, ADerivedOneNeedsItsOperands) {
  Profile profile = counted_profile();
  EXPECT_EQ(require_function_metric(profile, "waiting").of(profile.functions[0]).amount, 9'000'000);
  EXPECT_EQ(require_path_metric(profile, "waiting").of(profile.tree, 1), 0);
  EXPECT_THAT([&] { require_path_metric(profile, "ipc"); }, ThrowsMessage<InputError>(HasSubstr("it has self-ns")));
  profile.counters[0].available = false;
  EXPECT_THAT([&] { require_function_metric(profile, "waiting"); },
              ThrowsMessage<InputError>(HasSubstr("HPERF_COUNTERS=cpu-time")));
}

TEST(Metrics, OneThatSomeThreadLacksIsAbsent) {
  Profile profile = counted_profile();
  profile.unrecorded.insert("self-ns");
  for (const char* name : {"self", "waiting"})
    EXPECT_FALSE(Metric(*find_definition(name), profile).of(profile.functions[0]).known()) << name;
}

TEST(Metrics, WhereLessIsWorseSortingAndLimitsTurnRound) {
  const Profile profile = counted_profile(), baseline = counted_profile(4000);
  EXPECT_THAT(analysis::select_functions(profile, {.sort = "ipc"}), ElementsAre(0, 1));
  EXPECT_THAT(analysis::select_functions(profile, {.sort = "cycles"}), ElementsAre(1, 0));
  const auto breached = [&](const char* text) {
    std::vector<analysis::CheckedRun> runs;
    runs.push_back({std::make_unique<analysis::RunGauge>(profile, std::vector<std::string>()),
                    std::make_unique<analysis::ProgramCode>(profile),
                    analysis::parse_budgets({text, "test"}, profile)});
    std::vector<std::unique_ptr<analysis::Gauge>> baselines;
    baselines.push_back(std::make_unique<analysis::RunGauge>(baseline, std::vector<std::string>()));
    return analysis::check_budgets(runs, baselines)[0].breached();
  };
  EXPECT_FALSE(breached("spin ipc=2.5"));
  EXPECT_TRUE(breached("spin ipc=3.5"));
  EXPECT_FALSE(breached("spin ipc=+30%"));
  EXPECT_TRUE(breached("spin ipc=+20%"));
  EXPECT_TRUE(breached("instructions=3049"));
  EXPECT_FALSE(breached("instructions=3050"));
}

TEST(Metrics, ADiffFindsCountersByName) {
  const std::vector<Profile> before = {counted_profile()};
  std::vector<Profile> after = {counted_profile(6000)};
  std::swap(after[0].counters[1], after[0].counters[2]);
  std::swap(after[0].tree.counters[1], after[0].tree.counters[2]);
  sum_functions(after[0]);
  const analysis::Diff diff = analysis::diff_profiles(before, after);
  EXPECT_EQ(diff.functions[1].changes[diff.position_of("ipc")].delta(), 3);
  EXPECT_EQ(diff.functions[1].changes[diff.position_of("cycles")].verdict, analysis::Verdict::kSame);
  EXPECT_THAT(diff.tree.after[diff.position_of("instructions")], ElementsAre(50, 6000));
}

TEST(Metrics, StudentsTIsThatOfTheTables) {
  EXPECT_NEAR(analysis::student_t_95(1), 12.706, 0.001);
  EXPECT_NEAR(analysis::student_t_95(8), 2.306, 0.001);
  EXPECT_NEAR(analysis::student_t_95(120), 1.980, 0.001);
}

}  // namespace
}  // namespace hperf
