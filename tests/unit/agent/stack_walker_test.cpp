#include "agent/unwind/stack_walker.h"

#include <execinfo.h>
#include <sys/mman.h>

#include <csignal>
#include <cstdlib>
#include <vector>

#include "agent/unwind/libunwind_rules.h"
#include "tests/unit/agent/recording_fixture.h"

namespace hperf::agent {
namespace {

struct Stacks {
  std::vector<uintptr_t> walked;
  std::vector<uintptr_t> traced;
} stacks;

// Both start in this function's caller.
[[gnu::noinline]] void take_stacks() {
  stacks = {};
  StackWalker walker;
  Registers frame = current_registers();
  walker.begin(frame.sp);
  for (FrameRule rule; walker.step(frame, rule = g_rules.rule_at(frame.ip));)
    stacks.walked.push_back(frame.ip - (rule.base == FrameRule::Base::kSignalFrame ? 1 : 0));
  void* frames[100];
  const int count = backtrace(frames, std::size(frames));
  for (int index = 1; index < count; ++index) stacks.traced.push_back(reinterpret_cast<uintptr_t>(frames[index]));
}

class Walker : public RecordingFixture {
 protected:
  void SetUp() override {
    RecordingFixture::SetUp();
    ASSERT_TRUE(is_libunwind_loaded() || load_libunwind());
    g_rules.invalidate();
  }
};

TEST_F(Walker, AgreesWithBacktraceThroughLibc) {
  int numbers[] = {2, 1};
  std::qsort(numbers, 2, sizeof numbers[0], [](const void*, const void*) { return take_stacks(), 0; });
  EXPECT_GT(stacks.traced.size(), 5);
  EXPECT_EQ(stacks.walked, stacks.traced);
}

TEST_F(Walker, AgreesWithBacktraceThroughASignalFrame) {
  std::signal(SIGUSR1, [](int) { take_stacks(); });
  std::raise(SIGUSR1);
  EXPECT_GT(stacks.traced.size(), 5);
  EXPECT_EQ(stacks.walked, stacks.traced);
}

TEST_F(Walker, StopsAtAPageThatCannotBeRead) {
  auto* pages = static_cast<char*>(map_anonymous(2 * page_size()));
  ASSERT_EQ(mprotect(pages + page_size(), page_size(), PROT_NONE), 0);
  auto* end = reinterpret_cast<uintptr_t*>(pages + page_size());
  end[-1] = 0x1234;
  const FrameRule rule{.base_offset = 16, .return_offset = -8, .base = FrameRule::Base::kFromStackPointer};
  Registers frame{0, reinterpret_cast<uintptr_t>(end - 2), 0};
  StackWalker walker;
  walker.begin(frame.sp);
  ASSERT_TRUE(walker.step(frame, rule));
  EXPECT_EQ(frame.ip, 0x1234);
  EXPECT_FALSE(walker.step(frame, rule));
}

}  // namespace
}  // namespace hperf::agent
