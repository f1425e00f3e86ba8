#include "agent/base/brief_lock.h"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <chrono>
#include <thread>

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

}  // namespace
}  // namespace hperf::agent
