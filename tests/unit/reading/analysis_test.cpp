#include <gmock/gmock.h>

#include "collector/analysis/budgets.h"
#include "collector/analysis/diff.h"
#include "collector/analysis/names.h"
#include "collector/analysis/overhead.h"
#include "collector/analysis/ranks.h"
#include "collector/analysis/suggest.h"
#include "collector/support/error.h"
#include "tests/unit/reading/profiles.h"

namespace hperf {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Names, TheMostExactMatchWins) {
  const Profile profile = profile_with(
      {"walk", "ns::Walker<int>::walk", "ns::Walker<char>::walk", "V::operator*", "V::operator+", "V::operator<<"});
  EXPECT_THAT(analysis::find_functions(profile, "walk"), ElementsAre(0));
  EXPECT_THAT(analysis::find_functions(profile, "Walker::walk"), ElementsAre(1, 2));
  EXPECT_THAT(analysis::find_functions(profile, "ns::Walker<char>::walk"), ElementsAre(2));
  EXPECT_THAT(analysis::find_functions(profile, "V::operator*"), ElementsAre(3));
  EXPECT_THAT(analysis::find_functions(profile, "operator<<"), ElementsAre(5));
  EXPECT_THAT(analysis::find_functions(profile, "V::*"), ElementsAre(3, 4, 5));
  EXPECT_THAT(analysis::find_functions(profile, "alk"), IsEmpty());
}

TEST(Names, LambdasOfBothCompilersReadAsTheirPlace) {
  for (const char* name : {"main::{lambda(std::pair<int, int>)#2}::operator()", "main::$_0::operator()",
                           "f::'lambda'(auto)::operator()<int>"}) {
    EXPECT_EQ(display_name({.name = name, .file = "/src/app.cpp", .line = 12}), "lambda at app.cpp:12");
  }
  EXPECT_EQ(display_name({.name = "Doubler::operator()", .file = "/src/app.cpp", .line = 12}), "Doubler::operator()");
}

TEST(Names, NamesakesAreToldApart) {
  Profile profile = profile_with({"f", "f", "helper", "helper"});
  profile.functions[1].signature = "f(int)";
  profile.functions[2].file = "a.c";
  profile.functions[3].file = "b.c";
  EXPECT_THAT(analysis::distinct_names(profile), ElementsAre("f()", "f(int)", "helper (a.c)", "helper (b.c)"));
}

TEST(Budgets, ANameMayHoldSpacesAndEqualsSigns) {
  for (const std::string subject : {"Map<int, long>::find", "Big::operator=", "Big::operator==", "operator new",
                                    "<dyn Iterator<Item = u8>>::next"}) {
    const std::vector<analysis::Budget> budgets =
        analysis::parse_budgets({subject + " p99 = 1.5 ms, Alloc_Bytes=2KiB calls=+10%", "test"}, {});
    ASSERT_EQ(budgets.size(), 3U);
    EXPECT_EQ(budgets[0].subject, subject);
    EXPECT_EQ(std::pair(budgets[0].metric_name(), budgets[0].limit), std::pair(std::string("p99"), 1.5e6));
    EXPECT_EQ(std::pair(budgets[1].metric_name(), budgets[1].limit), std::pair(std::string("alloc-bytes"), 2048.0));
    EXPECT_EQ(std::pair(budgets[2].growth, budgets[2].limit), std::pair(true, 0.1));
  }
}

TEST(Budgets, AnUnclearLimitIsRefused) {
  for (const char* text : {"f calls=", "f calls=-1", "f calls=1,000", "f max=5 parsecs", "f max=nan", "f calls=+10",
                           "f calls=10%", "=1"}) {
    EXPECT_THROW(analysis::parse_budgets({text, "test"}, {}), InputError) << text;
  }
}

TEST(Ranks, OnlyARankWellAboveTheOthersIsAnOutlier) {
  const auto spread_of = [](const std::vector<int64_t>& times) {
    Profile profile = profile_with({"solve"});
    for (const int64_t ns : times)
      profile.ranks.push_back({static_cast<int64_t>(profile.ranks.size()), "", {{.self_ns = ns}}});
    return analysis::rank_spread(profile, 0, &CallCosts::self_ns);
  };
  const analysis::RankSpread spread = spread_of({100, 200, 90, 110});
  EXPECT_EQ(std::tuple(spread.min, spread.mean, spread.max, spread.outlier), std::tuple(90, 125.0, 200, 1));
  EXPECT_EQ(spread_of({100, 120, 90, 110}).outlier, std::nullopt);
  EXPECT_EQ(spread_of({0, 100, 100, 100}).outlier, std::nullopt);
}

TEST(Diff, NoiseIsRarelyCalledAChangeAndAChangeRarelyNoise) {
  constexpr int kTrials = 400;
  std::mt19937 random(1);
  const auto changes_found = [&](double after_mean) {
    const auto runs = [&](double mean) {
      std::vector<Profile> side(5, profile_with({"f"}));
      for (Profile& run : side)
        run.functions[0].costs.self_ns = static_cast<int64_t>(std::normal_distribution(mean, 100.0)(random));
      return side;
    };
    int found = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
      const analysis::Diff diff = analysis::diff_profiles(runs(1000), runs(after_mean));
      found += diff.functions[0].changes[diff.position_of("self-ns")].moved();
    }
    return found;
  };
  EXPECT_LT(changes_found(1000), kTrials * 0.09);
  EXPECT_GT(changes_found(1300), kTrials * 0.95);
}

TEST(Suggest, NoFlagDropsAFunctionThatMatters) {
  Profile profile = profile_with({"get", "get_all", "peek"});
  profile.functions[0].costs = profile.functions[2].costs = {{1'000'000, 5'000'000, 5'000'000}};
  profile.functions[1].costs = {{10, 50'000'000, 40'000'000}};
  for (Function& function : profile.functions) function.file = "/src/app.c";
  profile.threads.push_back({.overhead_ns = 40'000'000});
  const analysis::Suggestion suggestion = analysis::suggest_instrumentation(profile);
  EXPECT_EQ(analysis::gcc_flags(suggestion.exclusions),
            "-finstrument-functions -finstrument-functions-exclude-file-list=/usr/include,/usr/lib "
            "-finstrument-functions-exclude-function-list=peek");
  EXPECT_THAT(suggestion.unnameable, ElementsAre(0));
  EXPECT_EQ(suggestion.dropped_calls, 1'000'000);
}

TEST(Suggest, NoNameDropsALambdaByTheParametersAroundIt) {
  Profile profile = profile_with({"area", "size", "peek", "survey::{lambda#1}::operator()", "measure"});
  profile.functions[3].signature = "survey(area_list const&, unsigned long)::{lambda(int)#1}::operator()(int) const";
  profile.functions[4].signature = "measure(peek_list const&, void (*)(int))";
  for (Function& function : profile.functions) {
    const bool is_tiny = function.name.size() == 4;
    function.costs = {{is_tiny ? 1'000'000 : 10, 5'000'000, 5'000'000}};
    function.file = "/src/app.cpp";
  }
  profile.threads.push_back({.overhead_ns = 90'000'000});
  const analysis::Suggestion suggestion = analysis::suggest_instrumentation(profile);
  EXPECT_EQ(analysis::cmake_arguments(suggestion.exclusions), "EXCLUDE_FUNCTIONS peek");
  EXPECT_THAT(suggestion.unnameable, ElementsAre(0, 1));
}

TEST(Suggest, TheCostOfAllocationsIsNoSaving) {
  Profile profile = profile_with({"fill"});
  profile.functions[0].costs = {{2'000, 80'000'000, 80'000'000}};
  profile.threads.push_back({.overhead_ns = 100'000'000, .heap_overhead_ns = 99'900'000});
  EXPECT_EQ(analysis::suggest_instrumentation(profile).call_cost_ns, 50);
}

TEST(Overhead, TheCureFitsTheCauseAndIsNotInUseAlready) {
  Profile profile = profile_with({"step"});
  profile.functions[0].costs = {{108'192, 5'000'000, 5'000'000}};
  profile.functions[0].latency = {{50, 50, 108'192}};
  profile.processes[0].hook_ns = {1000, 0};
  profile.threads.push_back({.total_ns = 5'000'000, .overhead_ns = 108'192'000});
  const auto note = [&] { return analysis::overhead_advice(profile).value_or(analysis::OverheadAdvice()).note; };
  EXPECT_THAT(note(), testing::ContainsRegex("HPERF_TIMING=lean.*about 16.4 ms"));
  profile.processes[0].timing = Timing::kLean;
  EXPECT_THAT(note(), testing::AllOf(testing::HasSubstr("hperf suggest"), testing::Not(testing::HasSubstr("lean"))));
  profile.threads[0].heap_overhead_ns = 60'000'000;
  EXPECT_THAT(note(), testing::HasSubstr("HPERF_HEAP=off"));
  profile.counters.push_back({.name = "page-faults", .available = true});
  EXPECT_THAT(note(), testing::HasSubstr("without HPERF_COUNTERS"));
}

}  // namespace
}  // namespace hperf
