// A thread's records in a real recording, for tests that play the hooks' part.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <memory>

#include "agent/calls/thread_calls.h"
#include "agent/recording/modules.h"
#include "agent/recording/recording_clock.h"

namespace hperf::agent {

class RecordingFixture : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(g_recording.place().choose(Path().add(testing::TempDir()), "test-" + std::to_string(getpid()), false), 0);
    ASSERT_EQ(g_recording.create(size_t{64} << 20), 0);
    g_recording.place().remove_files();
    g_process_records = {};
    forget_modules();
    g_clock.start(false);
    g_clock.describe(header());
    start_new_epoch();
    tls.mode = kAlwaysSlow | kInside;
    start({});
  }
  void TearDown() override { tls = {}; }

  void start(EventBudget budget) {
    thread_ = arena_.place<format::Thread>().record;
    ASSERT_TRUE(calls_->start(arena_, *thread_, budget, UINTPTR_MAX));
  }

  Arena arena_;
  format::Thread* thread_ = nullptr;
  std::unique_ptr<ThreadCalls> calls_ = std::make_unique<ThreadCalls>();
};

}  // namespace hperf::agent
