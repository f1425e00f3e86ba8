#include <gmock/gmock.h>

#include <map>
#include <string>

#include "agent/calls/entering.h"
#include "agent/calls/leaving.h"
#include "agent/calls/saved_calls.h"
#include "agent/calls/scopes.h"
#include "tests/unit/agent/recording_fixture.h"

namespace hperf::agent {
namespace {

using testing::ElementsAre;
using testing::Pair;

// Functions are letters. A machine frame is known by its level: 1 for the outermost.
class Calls : public RecordingFixture {
 protected:
  static constexpr uintptr_t kStackTop = 0x7000'0000, kFrameBytes = 64;

  static uintptr_t base_of(int level) { return kStackTop - (level - 1) * kFrameBytes; }
  static HookCall hook(char function, int level) {
    return {uintptr_t(function), 0x1000U + level, 0x2000U + function, base_of(level + 1)};
  }
  void enter(char function, int level, bool inlined = false) {
    enter_call(*calls_, hook(function, level), {base_of(level), 0, !inlined}, 0);
  }
  void leave(char function, int level) { leave_call(*calls_, hook(function, level), g_clock.now()); }

  static std::string path_of(const format::Node& node) {
    const format::Function& function = function_of(node);
    return (node.parent != 0 ? path_of(*record_at<format::Node>(node.parent)) : "") +
           (function.scope_name != 0 ? "[" + std::string(text_at(function.scope_name)) + "]"
                                     : std::string(1, char(function.address)));
  }
  std::map<std::string, uint64_t> calls_by_path() const {
    std::map<std::string, uint64_t> paths;
    for_each_record<format::Node>(thread_->nodes, [&](auto& node, auto) { paths[path_of(node)] += node.calls; });
    return paths;
  }
  std::string open_path() const { return calls_->stack.empty() ? "" : path_of(*tls.top->node); }
};

TEST_F(Calls, APathHasOneNodeWhichShowsItsOpenCall) {
  enter('m', 1);
  for (int round = 0; round < 3; ++round) {
    enter('a', 2);
    leave('a', 2);
  }
  enter('b', 2);
  EXPECT_THAT(calls_by_path(), ElementsAre(Pair("m", 1), Pair("ma", 3), Pair("mb", 1)));
  for_each_record<format::Node>(thread_->nodes,
                                [](auto& node, auto) { EXPECT_EQ(node.start == 0, path_of(node) == "ma"); });
}

TEST_F(Calls, ACallAfterAJumpDropsTheFramesThatCannotBeThere) {
  enter('m', 1);
  enter('a', 2);
  enter('b', 3);
  enter('c', 2);
  EXPECT_EQ(open_path(), "mc");
}

TEST_F(Calls, AnExitAfterAJumpFindsItsOwnFrame) {
  enter('m', 1);
  enter('a', 2);
  enter('a', 3);
  enter('b', 4);
  leave('a', 2);
  EXPECT_EQ(open_path(), "m");
}

TEST_F(Calls, AnInlinedFunctionSharesItsCallersMachineFrame) {
  enter('m', 1);
  enter('i', 1, true);
  EXPECT_TRUE(calls_->stack.top_is_inlined());
  enter('a', 2);
  EXPECT_EQ(open_path(), "mia");
  enter('i', 1, true);  // the same hook again, so its earlier call was left by a jump
  EXPECT_EQ(open_path(), "mi");
}

TEST_F(Calls, TheStackGrowsAndKeepsItsFrames) {
  constexpr int kDepth = 1000;
  for (int level = 1; level <= kDepth; ++level) enter('r', level);
  for (int level = kDepth; level > 2; --level) leave('r', level);
  EXPECT_EQ(open_path(), "rr");
  EXPECT_EQ(calls_by_path().size(), kDepth);
}

TEST_F(Calls, AScopeThatAHelperOpensMovesOutToItsCaller) {
  enter('m', 1);
  enter('h', 2);
  enter_scope(*calls_, "job", "", base_of(3), 0);
  leave('h', 2);
  EXPECT_EQ(open_path(), "m[job]");
  EXPECT_THAT(calls_by_path(), ElementsAre(Pair("m", 1), Pair("m[job]", 1), Pair("mh", 1), Pair("mh[job]", 0)));
}

TEST_F(Calls, APausedCallGoesOnUnderAnotherCallerAndCountsOnce) {
  enter('m', 1);
  enter('f', 5);
  SavedFrame saved[1];
  pause_calls(*calls_, 1, saved, g_clock.now());
  enter('s', 2);
  reopen_calls(*calls_, saved, 0);
  EXPECT_EQ(open_path(), "msf");
  EXPECT_THAT(calls_by_path(), ElementsAre(Pair("m", 1), Pair("mf", 1), Pair("ms", 1), Pair("msf", 0)));
}

TEST(ExitRule, TakesItsDurationsAndCountsDownItsUntimedCalls) {
  const auto plain = format::ExitRule::fast_between(10, 20);
  const auto fenced = plain.with_fences(true), watching = plain.watching_nesting(true);
  const auto both = watching.with_fences(true);
  EXPECT_THAT((std::array{plain.has_fences(), fenced.has_fences(), watching.has_fences(), both.has_fences()}),
              ElementsAre(false, true, false, true));
  for (format::Ticks duration = 0; duration < 100'000; ++duration) {
    const bool is_within = duration >= 10 && duration < 20;
    for (const format::ExitRule rule : {plain, fenced, watching, both})
      ASSERT_EQ(rule.is_fast_for(duration), is_within);
    ASSERT_EQ(plain.is_fast_without_flags(duration), is_within);
    ASSERT_EQ(fenced.is_fast_with_only_fences(duration), is_within);
    ASSERT_FALSE(both.is_fast_with_only_fences(duration));
  }
  auto untimed = format::ExitRule::untimed_for(2);
  EXPECT_EQ(untimed.untimed_calls_left(), 2);
  EXPECT_THAT((std::array{untimed.take_untimed_turn(), untimed.take_untimed_turn(), untimed.take_untimed_turn()}),
              ElementsAre(true, true, false));
  EXPECT_TRUE(untimed.is_never_fast());
}

TEST_F(Calls, ABrokenInvariantEndsACheckedProcess) {
  EXPECT_EXIT(leave_top(*calls_, 0), testing::ExitedWithCode(70), "agent check failed: .*leaving.cpp");
}

}  // namespace
}  // namespace hperf::agent
