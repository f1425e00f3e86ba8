#include "agent/base/brief_lock.h"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <chrono>
#include <thread>
#include <vector>

namespace hperf::agent {
namespace {

// A crowd of waiters that woke often would keep a pre-empted holder from running.
TEST(BriefLock, AWaiterSeldomWakesWhileTheHolderIsStalled) {
  BriefLock lock;
  ASSERT_TRUE(lock.lock(Patience::kSeconds));
  bool got_it = false;
  rusage usage{};
  std::thread waiter([&] {
    got_it = bool(Locked(lock));
    getrusage(RUSAGE_THREAD, &usage);
  });
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  lock.unlock();
  waiter.join();
  EXPECT_TRUE(got_it);
  EXPECT_LT(usage.ru_nvcsw, 100);
}

TEST(BriefLock, ACrowdOfSleepersAllGetTheirTurns) {
  constexpr int kThreads = 50, kTurns = 20;
  BriefLock lock;
  int turns = 0;
  std::vector<std::jthread> threads(kThreads);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int turn = 0; turn < kTurns; ++turn) {
        const Locked locked(lock);
        const int before = turns;
        if (turn % 10 == 0) std::this_thread::sleep_for(std::chrono::microseconds(100));
        turns = before + (locked ? 1 : 0);
      }
    });
  }
  threads.clear();
  EXPECT_EQ(turns, kThreads * kTurns);
}

}  // namespace
}  // namespace hperf::agent
