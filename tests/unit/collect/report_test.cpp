// The collector's arithmetic, on recordings whose answers were worked out from agent/format.
#include <gtest/gtest.h>

#include <cstring>

#include "tests/unit/collect/recording_builder.h"
#include "tests/unit/collect/report_check.h"

namespace hperf {
namespace {

using namespace format;
using nlohmann::json;

class Report : public testing::Test {
 protected:
  // 10 inside, 20 outside and 3 untimed.
  void calibrate() { recording_.header().calibration = {160, 320, 48}; }

  const json& report() {
    if (report_.is_null()) report_ = checked_reports(recording_.bytes()).at(0);
    return report_;
  }
  std::string at(const std::string& pointer) { return report().at(json::json_pointer(pointer)).dump(); }

  // Such as "+main@100 -main@200".
  std::string timeline() {
    std::string text;
    for (const json& event : report()["events"]) {
      text += text.empty() ? "" : " ";
      text += event["type"] == "func-enter" ? "+" : event["type"] == "func-leave" ? "-" : "";
      text += event.value("func-name", "heap") + '@' + event["timestamp"]["nsec"].dump();
    }
    return text;
  }

  format::Node& add_sampled(format::Node* parent, const std::string& name, uint64_t calls, Ticks each) {
    format::Node& node = recording_.add_node(parent, name, calls, 10 * each);
    node.flags = kPartlyTimed;
    recording_.extra(node) = {.untimed_calls = calls - 10, .timed_samples = 5, .sample_ticks = 5 * each};
    return node;
  }

  RecordingBuilder recording_{10'000};
  json report_;
};

TEST_F(Report, SiblingsOfOneFunctionMergeWithTheirCallees) {
  format::Node& main = recording_.add_node(nullptr, "main", 1, 1000);
  recording_.add_node(&recording_.add_node(&main, "f", 2, 200), "g", 1, 50);
  recording_.add_node(&recording_.add_node(&main, "f", 1, 300), "g", 3, 30);
  EXPECT_EQ(at("/tree/parent"), "[-1,0,1]");
  EXPECT_EQ(at("/tree/calls"), "[1,3,4]");
  EXPECT_EQ(at("/tree/self-ns"), "[500,420,80]");
  EXPECT_EQ(at("/tree/min-ns"), "[1000,100,10]");
  EXPECT_EQ(at("/tree/max-ns"), "[1000,300,50]");
}

TEST_F(Report, OverheadComesOutButNeverBelowZero) {
  calibrate();
  format::Node& main = recording_.add_node(nullptr, "main", 1, 2000);
  main.agent_time = 100 * kOverheadPerTick;
  format::Node& work = recording_.add_node(&main, "work", 4, 800);
  work.max_overhead = work.min_overhead = 30 * kOverheadPerTick;
  recording_.add_node(&work, "tiny", 4, 32);
  EXPECT_EQ(at("/tree/raw-self-ns"), "[1200,768,32]");
  EXPECT_EQ(at("/tree/self-ns"), "[1010,648,0]");
  EXPECT_EQ(at("/tree/total-ns"), "[1658,648,0]");
  EXPECT_EQ(at("/tree/max-ns"), "[1658,160,0]");
  EXPECT_EQ(at("/thread/overhead-ns"), "342");
}

TEST_F(Report, LatencyIsTheBucketsMiddleLessItsMeanOverhead) {
  calibrate();
  recording_.add_node(nullptr, "f", 2, 200);
  recording_.function("f").short_buckets[latency_bucket(100)] = {2, 40 * kOverheadPerTick};  // 96 to 103
  EXPECT_EQ(at("/functions/0/latency"), "[[70,100,2]]");
}

TEST_F(Report, OpenCallsRunToTheEndAndAreAMinimumOnlyAlone) {
  format::Node& main = recording_.add_node(nullptr, "main", 1, 0);
  main.start = 2000;
  format::Node& poll = recording_.add_node(&main, "poll", 2, 1000);
  poll.calls = 3;
  poll.start = 9900;
  EXPECT_EQ(at("/tree/total-ns"), "[8000,1100]");
  EXPECT_EQ(at("/tree/min-ns"), "[8000,500]");
  EXPECT_EQ(at("/thread/open"), "[0,1]");
  EXPECT_EQ(timeline(), "+main@2000 +poll@9900 -poll@10000 -main@10000");
  EXPECT_EQ(at("/events/3/unfinished"), "true");
  EXPECT_EQ(at("/events/3/dropped-ns"), "1000");
  EXPECT_EQ(at("/dropped-events"), "4");
}

TEST_F(Report, ACallInFlightIsNotDropped) {
  recording_.add_node(nullptr, "poll", 1, 0);
  EXPECT_EQ(at("/dropped-events"), "0");
}

TEST_F(Report, OneCallThatHadNoRoomIsDropped) {
  recording_.add_node(nullptr, "poll", 1, 100);
  recording_.thread().timeline_was_full = 1;
  EXPECT_EQ(at("/dropped-events"), "2");
}

TEST_F(Report, AnInheritedFrameHasTimeButNoCall) {
  format::Node& main = recording_.add_node(nullptr, "main", 0, 0);
  main.start = 2000;
  main.flags = kOpenInherited;
  recording_.header().flags |= kForked;
  EXPECT_EQ(at("/tree/total-ns"), "[8000]");
  EXPECT_EQ(at("/tree/max-ns"), "[null]");
  EXPECT_EQ(at("/events/0/inherited"), "true");
  EXPECT_EQ(at("/dropped-events"), "0");
  EXPECT_EQ(at("/heap/unknown-frees"), "null");
}

TEST_F(Report, AKilledProcessEndsAtItsLastTick) {
  recording_.header().ending = Ending::kNone;
  recording_.add_node(nullptr, "main", 1, 0).start = 2000;
  recording_.add_alloc(1, 2600, 8);
  EXPECT_EQ(at("/process/ending/kind"), "\"killed\"");
  EXPECT_EQ(at("/tree/total-ns"), "[600]");
}

TEST_F(Report, AnExcludedNodeGivesItsCalleesAndSitesToItsCaller) {
  calibrate();
  format::Node& main = recording_.add_node(nullptr, "main", 1, 1000);
  format::Node& hidden = recording_.add_node(&main, "hidden", 10, 0);
  hidden.flags = kExcluded;
  recording_.add_node(&hidden, "f", 1, 100);
  recording_.add_node(&main, "f", 1, 100);
  recording_.add_site(&hidden, 1, 8);
  EXPECT_EQ(at("/tree/calls"), "[1,2]");
  EXPECT_EQ(at("/tree/self-ns"), "[720,180]");
  EXPECT_EQ(at("/heap/sites/node"), "[0]");
  EXPECT_EQ(report()["functions"].size(), 2U);
}

TEST_F(Report, FlatNodesHangUnderTheMarkerAndStayInTheirCallersTotal) {
  format::Node& main = recording_.add_node(nullptr, "main", 1, 1000);
  recording_.extra(main) = {.spilled = 600, .spilled_overhead = 100 * kOverheadPerTick};
  format::Node& deep = recording_.add_node(nullptr, "deep", 6, 300);
  deep.flags = kFlat;
  recording_.extra(deep) = {
      .flat_self = 600, .flat_self_overhead = 100 * kOverheadPerTick, .flat_total_overhead = 50 * kOverheadPerTick};
  EXPECT_EQ(at("/functions/1/name"), "\"[paths not kept]\"");
  EXPECT_EQ(at("/tree/parent"), "[-1,-1,1,2]");  // The marker holds the caller, and that the function.
  EXPECT_EQ(at("/tree/self-ns"), "[400,0,0,500]");
  EXPECT_EQ(at("/tree/total-ns"), "[900,500,500,250]");
}

TEST_F(Report, UntimedCallsAreEstimatedFromSamples) {
  calibrate();
  recording_.header().flags |= kFastTiming;
  add_sampled(&recording_.add_node(nullptr, "main", 1, 8000), "tiny", 110, 50);
  EXPECT_EQ(at("/tree/raw-total-ns"), "[8000,4500]");
  EXPECT_EQ(at("/tree/self-ns"), "[2990,4400]");
  EXPECT_EQ(at("/tree/estimated"), "[0,1]");
}

TEST_F(Report, EstimatesShrinkToFitAMeasuredCaller) {
  format::Node& main = recording_.add_node(nullptr, "main", 1, 1200);
  recording_.add_node(&main, "timed", 1, 400);
  add_sampled(&main, "a", 110, 10);
  add_sampled(&main, "b", 210, 10);
  EXPECT_EQ(at("/tree/total-ns"), "[1200,400,300,500]");
}

TEST_F(Report, AnEstimateGrowsToHoldAMeasuredCallee) {
  recording_.add_node(&add_sampled(&recording_.add_node(nullptr, "main", 1, 9000), "tiny", 20, 10), "slow", 1, 5000);
  EXPECT_EQ(at("/tree/total-ns"), "[9000,5000,5000]");
}

TEST_F(Report, CountersAreCorrectedAndMissingOnesAreNull) {
  Header& header = recording_.header();
  header.counter_count = 2;
  std::strcpy(header.counter_names[0], "instructions");
  std::strcpy(header.counter_names[1], "cycles");
  header.calibration.counter_inside[0] = 5 * 16;
  header.calibration.counter_outside[0] = 7 * 16;
  recording_.thread().counter_errors[1] = ENOENT;
  format::Node& main = recording_.add_node(nullptr, "main", 1, 1000);
  recording_.extra(main).counters[0] = 100;
  recording_.extra(recording_.add_node(&main, "f", 10, 100)).counters[0] = 40;
  EXPECT_EQ(at("/tree/counters"), R"({"cycles":null,"instructions":[25,0]})");
  EXPECT_EQ(at("/tree/raw-counters/instructions"), "[100,40]");
  EXPECT_EQ(at("/process/counters/1/available"), "false");
}

TEST_F(Report, CpuTimeLeavesOutWaitsAndAnUnknownTail) {
  recording_.header().has_cpu_time = 1;
  recording_.thread().cpu_synced = 7000;
  format::Node& main = recording_.add_node(nullptr, "main", 1, 0);
  main.start = 2000;
  recording_.extra(recording_.add_node(&main, "nap", 1, 1000)).waiting = 900;
  EXPECT_EQ(at("/tree/counters/cpu-time"), "[4000,100]");
}

TEST_F(Report, AWaitWithinAPauseIsTakenOutOnce) {
  recording_.header().has_cpu_time = 1;
  format::Node& node = recording_.add_node(nullptr, "main", 1, 1000);
  node.agent_time = 600 * kOverheadPerTick;
  NodeExtra& extra = recording_.extra(node);
  extra.waiting = 550;
  extra.waiting_in_agent = 500;
  recording_.thread().end = 9000;
  EXPECT_EQ(at("/tree/raw-counters/cpu-time"), "[450]");
  EXPECT_EQ(at("/tree/counters/cpu-time"), "[350]");
}

TEST_F(Report, EventsOfADroppedCallGoWithIt) {
  format::Node& main = recording_.add_node(nullptr, "main", 1, 5000);
  recording_.add_node(&recording_.add_node(&main, "f", 2, 1500), "g", 2, 200);
  recording_.add_site(&main, 2, 8);
  recording_.add_call("g", 2, 2100, 100);
  recording_.add_alloc(2, 2300, 8);
  recording_.add_alloc(2, 3050, 8);
  recording_.add_call("g", 2, 3100, 100, std::string(40, 'x'));
  recording_.add_call("f", 1, 3000, 1000).call.in_callees = 100;
  recording_.add_call("main", 0, 1500, 5000).call.in_callees = 1500;
  EXPECT_EQ(timeline(), "+main@1500 +f@3000 heap@3050 +g@3100 -g@3200 -f@4000 -main@6500");
  EXPECT_EQ(report()["events"][3]["label"], std::string(40, 'x'));
  EXPECT_FALSE(report()["events"][5].contains("dropped-ns"));
  EXPECT_EQ(at("/events/6/dropped-ns"), "500");
  EXPECT_EQ(at("/dropped-events"), "5");
}

TEST_F(Report, SitesAddOwnAndForeignFreesAndTheCurveEndsExactly) {
  recording_.header().heap = {.live_bytes = 7, .peak_bytes = 900, .peak_time = 3000, .most_threads = 2};
  format::Site& site = recording_.add_site(nullptr, 10, 100, {0x1234});
  site.own_frees = 3;
  site.own = {700, 1000, 900};
  site.foreign_frees = 2;
  site.foreign = {-200, -100, 900};
  recording_.add<SizeCounts>(site.other_sizes).blocks[3] = 4;
  EXPECT_EQ(at("/heap/sites/leaks"), "[5]");
  EXPECT_EQ(at("/heap/sites/peak-bytes"), "[900]");
  EXPECT_EQ(at("/heap/sites/sizes"), "[[[8,4],[128,6]]]");
  EXPECT_EQ(at("/heap/curve/live-bytes"), "[500]");
  EXPECT_EQ(at("/heap/curve/resident-bytes"), "[null]");
  EXPECT_EQ(at("/heap/peak-error-bytes"), "32768");
  EXPECT_EQ(at("/functions/0/kind"), "\"unwound\"");
}

TEST_F(Report, ARecordingWithoutThreadsGetsOneEmptyReport) {
  recording_.header().threads = 0;
  recording_.header().flags = 0;
  EXPECT_EQ(at("/thread/main"), "true");
  EXPECT_EQ(at("/heap"), "null");
  EXPECT_EQ(at("/process/command"), R"(["app","-v"])");
}

TEST_F(Report, AnyBytesInANameGiveValidText) {
  const std::string padding(40, 'x');
  recording_.add_node(nullptr, "\"\\\n\xff" + padding, 1, 10);
  recording_.add_node(nullptr, padding + "\x01", 1, 10);
  EXPECT_EQ(report()["functions"][0]["name"], "\"\\\n\uFFFD" + padding);
  EXPECT_EQ(report()["functions"][1]["name"], padding + "\x01");
}

TEST_F(Report, TheDeepestStackNeedsNoRecursion) {
  format::Node* node = nullptr;
  for (uint32_t depth = 0; depth < kMaxDepth; ++depth) node = &recording_.add_node(node, "f", 1, kMaxDepth - depth);
  EXPECT_EQ(report()["tree"]["self-ns"], std::vector<int>(kMaxDepth, 1));
}

}  // namespace
}  // namespace hperf
