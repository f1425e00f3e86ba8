#include "agent/counters/counter_group.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <vector>

namespace hperf {
namespace {

std::vector<int> open_descriptors() {
  std::vector<int> descriptors;
  for (int descriptor = 0; descriptor < 2048; ++descriptor) {
    if (fcntl(descriptor, F_GETFD) >= 0) descriptors.push_back(descriptor);
  }
  return descriptors;
}

void spin(int rounds) {
  for (int i = 0; i < rounds; ++i) asm volatile("");
}

void nap(int times) {
  for (int i = 0; i < times; ++i) usleep(1000);
}

void touch_new_pages(size_t count) {
  const size_t size = count * getpagesize();
  auto* memory = static_cast<char*>(mmap(nullptr, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  madvise(memory, size, MADV_NOHUGEPAGE);
  for (size_t offset = 0; offset < size; offset += getpagesize()) memory[offset] = 1;
  munmap(memory, size);
}

class CounterGroupTest : public testing::Test {
 protected:
  using Values = std::array<uint64_t, kMaxCounters>;

  void TearDown() override { group_.close(); }

  void open(std::initializer_list<const char*> names) {
    std::vector<const CounterKind*> kinds;
    for (const char* name : names) kinds.push_back(find_counter(name));
    group_.open(kinds);
  }

  Values read() {
    Values values{};
    group_.read(values.data());
    return values;
  }

  Values growth(void (*work)()) {
    const Values before = read();
    work();
    Values values = read();
    for (size_t i = 0; i < values.size(); ++i) values[i] -= before[i];
    return values;
  }

  CounterGroup group_{};
};

// For tests of the path through read(), which software events take on every machine.
class DescriptorTest : public CounterGroupTest {
 protected:
  void SetUp() override {
    before_ = open_descriptors();
    open({"task-clock", "cpu-clock"});
    if (group_.error(0) != 0) GTEST_SKIP() << explain_counter_error(group_.error(0));
    for (const int descriptor : open_descriptors()) {
      if (std::count(before_.begin(), before_.end(), descriptor) == 0) ours_ = descriptor;
    }
  }

  std::vector<int> before_;
  int ours_ = -1;
};

TEST(CounterKind, AliasesGiveTheSameKind) {
  ASSERT_NE(find_counter("cs"), nullptr);
  EXPECT_EQ(find_counter("cs"), find_counter("context-switches"));
  EXPECT_STREQ(find_counter("cpu-cycles")->name, "cycles");
  EXPECT_EQ(find_counter("cycle"), nullptr);
}

TEST_F(CounterGroupTest, CountsFaultsAndSwitchesWithoutADescriptor) {
  const auto before = open_descriptors();
  open({"page-faults", "context-switches"});
  EXPECT_EQ(open_descriptors(), before);
  EXPECT_NEAR(growth([] { touch_new_pages(500); })[0], 500, 10);
  EXPECT_GE(growth([] { nap(10); })[1], 10);
  EXPECT_EQ(group_.error(0), 0);
}

TEST_F(CounterGroupTest, CountsSwitchesForAnUnprivilegedUser) {
  const auto count_as_user = [this] {
    constexpr uid_t kNobody = 65534;
    if (getuid() == 0 && setuid(kNobody) != 0) _exit(2);
    open({"context-switches"});
    _exit(growth([] { nap(10); })[0] >= 10 ? 0 : 1);
  };
  EXPECT_EXIT(count_as_user(), testing::ExitedWithCode(0), "");
}

TEST_F(CounterGroupTest, AMissingCounterLeavesTheOthersAndErrnoAlone) {
  const CounterKind missing{"missing", PERF_TYPE_HARDWARE, 9999};
  const CounterKind* kinds[] = {&missing, find_counter("page-faults")};
  errno = EDOM;
  group_.open(kinds);
  EXPECT_EQ(errno, EDOM);
  EXPECT_NE(group_.error(0), 0);
  EXPECT_GE(growth([] { touch_new_pages(50); })[1], 50);
}

TEST_F(CounterGroupTest, CountsInstructionsOnARealPmu) {
  const auto before = open_descriptors();
  open({"instructions", "branches"});
  if (group_.error(0) != 0) GTEST_SKIP() << "no PMU: " << explain_counter_error(group_.error(0));
  const Values once = growth([] { spin(1'000'000); });
  const Values twice = growth([] { spin(2'000'000); });
  if (group_.multiplexed()) GTEST_SKIP() << "the PMU is shared";
  EXPECT_GE(once[0], 2'000'000);
  EXPECT_NEAR(twice[0], 2 * once[0], once[0] * 0.01);
  if (group_.error(1) == 0) {
    EXPECT_NEAR(once[1], 1'000'000, 10'000);
  }
  if (group_.in_user_space()) {
    EXPECT_EQ(open_descriptors(), before);
  }
}

TEST_F(DescriptorTest, KeepsOneHighDescriptorForTheGroup) {
  ASSERT_EQ(open_descriptors().size(), before_.size() + 1);
  EXPECT_GT(ours_, 100);
  const Values values = growth([] { spin(1'000'000); });
  EXPECT_GT(values[0], 100'000);
  EXPECT_GT(values[1], 100'000);
  group_.close();
  EXPECT_EQ(open_descriptors(), before_);
}

TEST_F(DescriptorTest, NeverReadsOrClosesAReusedDescriptor) {
  const Values last = read();
  int ends[2];
  ASSERT_EQ(pipe2(ends, O_NONBLOCK), 0);
  ASSERT_EQ(write(ends[1], "data", 4), 4);
  dup2(ends[0], ours_);

  EXPECT_EQ(read(), last);
  EXPECT_EQ(group_.error(0), kCounterLost);
  group_.close();
  char buffer[8];
  EXPECT_EQ(::read(ours_, buffer, sizeof buffer), 4);
  for (const int descriptor : {ours_, ends[0], ends[1]}) close(descriptor);
}

TEST_F(DescriptorTest, AForkedChildCountsForItself) {
  const auto count_in_child = [this] {
    group_.forget_after_fork();
    if (fcntl(ours_, F_GETFD) >= 0) _exit(2);
    open({"task-clock"});
    _exit(growth([] { spin(1'000'000); })[0] > 100'000 ? 0 : 1);
  };
  EXPECT_EXIT(count_in_child(), testing::ExitedWithCode(0), "");
  EXPECT_GT(growth([] { spin(1'000'000); })[0], 100'000);
}

TEST_F(CounterGroupTest, SaysWhenNoDescriptorIsFree) {
  const auto open_without_descriptors = [this] {
    const rlimit none{};
    setrlimit(RLIMIT_NOFILE, &none);
    open({"task-clock", "page-faults"});
    _exit(group_.error(0) != 0 && group_.error(1) == 0 ? 0 : 1);
  };
  EXPECT_EXIT(open_without_descriptors(), testing::ExitedWithCode(0), "");
}

TEST(SwitchWatch, ChangesAtEverySleepAndKeepsNoDescriptor) {
  const auto before = open_descriptors();
  SwitchWatch watch{};
  if (!watch.open()) GTEST_SKIP() << "perf_event_open is not allowed here";
  EXPECT_EQ(open_descriptors(), before);
  int unchanged = 0;
  for (int i = 0; i < 20; ++i) {
    const uint32_t word = *watch.word();
    unchanged += *watch.word() == word;
    nap(1);
    EXPECT_NE(*watch.word(), word);
  }
  EXPECT_GT(unchanged, 10);
  watch.close();
  EXPECT_EQ(watch.word(), nullptr);
}

}  // namespace
}  // namespace hperf
