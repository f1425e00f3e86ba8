#include <gtest/gtest.h>
#include <hperf/measure.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <nlohmann/json.hpp>
#include <thread>

#include "agent/measure/statistics.h"

namespace hperf {
namespace {

using namespace std::chrono_literals;

// Work whose length the kernel's clock sets, so that the right answer is known on any machine.
void spin_for(std::chrono::nanoseconds duration) {
  const auto end = std::chrono::steady_clock::now() + duration;
  while (std::chrono::steady_clock::now() < end) {
  }
}

void spin_30us_and_5us_each(void*, size_t repetitions) { spin_for(30us + repetitions * 5us); }

void sleep_and_count(void* calls, size_t) {
  ++*static_cast<int*>(calls);
  usleep(200);
}

class MeasureTest : public testing::Test {
 protected:
  void TearDown() override { hperf_measure_deinit(measure_); }

  void take_samples(int count, std::chrono::nanoseconds duration) {
    for (int i = 0; i < count; ++i) {
      hperf_measure_before(measure_);
      spin_for(duration);
      ASSERT_EQ(hperf_measure_after(measure_), HPERF_MEASURE_OK);
    }
  }

  nlohmann::json summary(size_t batch, size_t samples) {
    return nlohmann::json::parse(hperf_measure_translate(measure_, batch, samples));
  }

  hperf_measure* measure_ = hperf_measure_init();
};

TEST_F(MeasureTest, SummarisesTheNewestSamplesForOneOperation) {
  take_samples(20, 20us);
  take_samples(30, 100us);
  const auto newest = summary(10, 30);
  EXPECT_EQ(newest["samples"], 30);
  EXPECT_NEAR(newest["ns"]["min"], 10'000, 500);
  EXPECT_LE(newest["cycles"]["min"], newest["cycles"]["avg"]);
  EXPECT_LE(newest["cycles"]["avg"], newest["cycles"]["max"]);
  EXPECT_NEAR(summary(10, 0)["ns"]["min"], 2'000, 500);
  EXPECT_EQ(summary(10, 999)["samples"], 50);
}

TEST_F(MeasureTest, KeepsSmallFractions) {
  take_samples(20, 50us);
  EXPECT_NEAR(summary(10'000'000, 0)["ns"]["min"], 0.005, 0.0005);
}

TEST_F(MeasureTest, NamesItsUnitAndGivesNullForWhatIsMissing) {
  take_samples(1, 10us);
  const auto json = summary(1, 1);
  EXPECT_EQ(json["unit"], hperf_measure_unit(measure_));
  EXPECT_GT(json["cycles"]["min"], 0);
  if (json["unit"] == "cycles") {
    EXPECT_GT(json["instructions"]["min"], 100);
  } else {
    for (const char* key : {"instructions", "branches", "cache"}) EXPECT_TRUE(json.at(key).is_null()) << key;
  }
}

TEST_F(MeasureTest, RefusesBadUse) {
  EXPECT_EQ(hperf_measure_translate(measure_, 1, 1), nullptr);
  EXPECT_EQ(hperf_measure_after(measure_), HPERF_MEASURE_INVALID);
  take_samples(1, 0us);
  EXPECT_EQ(hperf_measure_translate(measure_, 0, 1), nullptr);
  hperf_cost cost;
  EXPECT_EQ(hperf_measure_cost(measure_, spin_30us_and_5us_each, nullptr, 1, &cost), HPERF_MEASURE_INVALID);
  EXPECT_EQ(hperf_measure_settle(measure_, nullptr, nullptr, 1, &cost.baseline), HPERF_MEASURE_INVALID);
}

TEST_F(MeasureTest, RejectsOrMarksASampleThatSlept) {
  hperf_measure_before(measure_);
  usleep(1000);
  EXPECT_EQ(hperf_measure_after_uninterrupted(measure_), HPERF_MEASURE_INTERRUPTED);
  hperf_measure_before(measure_);
  usleep(1000);
  EXPECT_EQ(hperf_measure_after(measure_), HPERF_MEASURE_OK);
  const auto json = summary(1, 0);
  EXPECT_EQ(json["samples"], 1);
  EXPECT_EQ(json["interrupted"], 1);
  EXPECT_EQ(json["rejected"], 1);
}

TEST_F(MeasureTest, GivesUpOnWorkThatAlwaysSleeps) {
  int calls = 0;
  hperf_cost cost;
  EXPECT_EQ(hperf_measure_cost(measure_, sleep_and_count, &calls, 10, &cost), HPERF_MEASURE_INTERRUPTED);
  EXPECT_GE(calls, 100);
  EXPECT_LT(calls, 200);
}

TEST_F(MeasureTest, SettlesOnlyAfterTheWorkHasWarmedUp) {
  const auto warm_up = [](void* runs, size_t) {
    const int run = ++*static_cast<int*>(runs);
    spin_for(run < 50 ? 200us : run < 100 ? 100us : 10us);
  };
  int runs = 0;
  double cold = 0;
  double minimum = 0;
  ASSERT_EQ(hperf_measure_interval(measure_, warm_up, &runs, 1, &cold), HPERF_MEASURE_OK);
  ASSERT_EQ(hperf_measure_settle(measure_, warm_up, &runs, 1, &minimum), HPERF_MEASURE_OK);
  EXPECT_GE(runs, 200);
  EXPECT_LT(minimum, cold / 5);
}

TEST_F(MeasureTest, SeparatesTheCostOfARepetitionFromTheBaseline) {
  hperf_cost cost;
  ASSERT_EQ(hperf_measure_cost(measure_, spin_30us_and_5us_each, nullptr, 20, &cost), HPERF_MEASURE_OK);
  EXPECT_NEAR(cost.per_repetition_ns, 5'000, 250);
  EXPECT_NEAR(cost.baseline_ns, 30'000, 3'000);
  EXPECT_GT(cost.r_squared, 0.95);
}

TEST_F(MeasureTest, StartsAfreshInAForkedChildAndInAnotherThread) {
  take_samples(5, 1us);
  const auto has_only_its_own_samples = [this] {
    take_samples(2, 1us);
    return summary(1, 0)["samples"] == 2;
  };
  EXPECT_EXIT(_exit(has_only_its_own_samples()), testing::ExitedWithCode(1), "");
  std::thread([&] { EXPECT_TRUE(has_only_its_own_samples()); }).join();
}

TEST(Quantile, InterpolatesAndRefusesWhatHasNoAnswer) {
  double samples[] = {40, 10, 30, 20};
  EXPECT_EQ(hperf_measure_quantile(samples, 4, 0), 10);
  EXPECT_EQ(hperf_measure_quantile(samples, 4, 0.5), 25);
  EXPECT_EQ(hperf_measure_quantile(samples, 4, 1), 40);
  EXPECT_TRUE(std::isnan(hperf_measure_quantile(samples, 0, 0.5)));
  EXPECT_TRUE(std::isnan(hperf_measure_quantile(samples, 4, 1.5)));
  samples[1] = NAN;
  EXPECT_TRUE(std::isnan(hperf_measure_quantile(samples, 4, 0.5)));
}

TEST(FitLine, MatchesAFitWorkedOutOnPaper) {
  const double x[] = {1, 2, 3};
  const double y[] = {1, 3, 2};
  const Line line = fit_line(x, y);
  EXPECT_DOUBLE_EQ(line.slope, 0.5);
  EXPECT_DOUBLE_EQ(line.intercept, 1);
  EXPECT_DOUBLE_EQ(line.r_squared, 0.25);
}

}  // namespace
}  // namespace hperf
