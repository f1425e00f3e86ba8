// Runs the real reader on a page of our own. Without a mapped event rdpmc faults, and the handler plays the PMU.
#include "agent/counters/user_page.h"

#include <gtest/gtest.h>

#include <csignal>
#include <functional>
#include <vector>

#if defined(__x86_64__)

namespace hperf {
namespace {

class UserPageTest : public testing::Test {
 protected:
  void SetUp() override {
    current_ = this;
    struct sigaction action = {};
    action.sa_sigaction = emulate_rdpmc;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGSEGV, &action, &old_action_);
    read_pmu_counter(0);
    if (reads_.empty()) GTEST_SKIP() << "rdpmc is open to every process here, so it cannot be emulated";
    reads_.clear();
    page_.cap_user_rdpmc = 1;
    page_.pmc_width = 48;
    page_.index = 3;
    page_.offset = 1000;
  }

  void TearDown() override { sigaction(SIGSEGV, &old_action_, nullptr); }

  perf_event_mmap_page page_{};
  std::function<uint64_t()> pmu_ = [] { return 234; };
  std::vector<uint32_t> reads_;

 private:
  static void emulate_rdpmc(int, siginfo_t*, void* context) {
    greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
    const auto* code = reinterpret_cast<const unsigned char*>(registers[REG_RIP]);
    if (code[0] != 0x0F || code[1] != 0x33) abort();
    current_->reads_.push_back(registers[REG_RCX]);
    const uint64_t value = current_->pmu_();
    registers[REG_RAX] = static_cast<uint32_t>(value);
    registers[REG_RDX] = value >> 32;
    registers[REG_RIP] += 2;
  }

  static inline UserPageTest* current_;
  struct sigaction old_action_ = {};
};

TEST_F(UserPageTest, AddsTheOffsetToTheCounterBelowTheIndex) {
  EXPECT_EQ(read_user_page(page_), 1234);
  EXPECT_EQ(reads_, std::vector<uint32_t>{2});
}

TEST_F(UserPageTest, ReadsAFixedCounter) {
  page_.index = (1U << 30) + 2;
  pmu_ = [] { return 0x1'0000'0001; };
  EXPECT_EQ(read_user_page(page_), 0x1'0000'0001 + 1000);
  EXPECT_EQ(reads_, std::vector<uint32_t>{(1U << 30) + 1});
}

TEST_F(UserPageTest, RetriesWhenTheKernelMovesTheEvent) {
  pmu_ = [this] {
    if (reads_.size() > 1) return 7;
    page_.lock += 2;
    page_.index = 5;
    page_.offset = 5000;
    return 999'999;
  };
  EXPECT_EQ(read_user_page(page_), 5007);
  EXPECT_EQ(reads_, (std::vector<uint32_t>{2, 4}));
}

TEST_F(UserPageTest, TakesTheOffsetWhenTheEventLeavesThePmuDuringTheRead) {
  pmu_ = [this] {
    page_.lock += 2;
    page_.index = 0;
    page_.offset = 4321;
    return 999'999;
  };
  EXPECT_EQ(read_user_page(page_), 4321);
  EXPECT_EQ(reads_.size(), 1);
}

TEST_F(UserPageTest, LeavesThePmuAloneAtIndexZero) {
  page_.index = 0;
  EXPECT_EQ(read_user_page(page_), 1000);
  EXPECT_TRUE(reads_.empty());
}

TEST_F(UserPageTest, LeavesThePmuAloneWithoutTheCapability) {
  page_.cap_user_rdpmc = 0;
  read_user_page(page_);
  EXPECT_TRUE(reads_.empty());
}

TEST_F(UserPageTest, CountsOnAcrossTheWrapOfAnyWidth) {
  for (const int width : {32, 40, 48, 64}) {
    page_.pmc_width = width;
    pmu_ = [width] { return (~uint64_t{0} >> (64 - width)) - 9; };
    EXPECT_EQ(read_user_page(page_), 990) << width;
    pmu_ = [] { return 5; };
    EXPECT_EQ(read_user_page(page_), 1005) << width;
  }
}

}  // namespace
}  // namespace hperf

#endif
