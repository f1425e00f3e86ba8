#include "collector/doctor/instrumented_loop.h"

#include <cstdlib>
#include <ctime>

namespace hperf::doctor {
namespace {

[[gnu::noinline]] void do_nothing() { asm volatile(""); }

[[gnu::noinline, gnu::no_instrument_function]] void allocate_below(int frames) {
  void* volatile block = nullptr;
  if (frames == 1) {
    block = std::malloc(kTrialBlockBytes);
  } else {
    allocate_below(frames - 1);
  }
  std::free(block);
}

[[gnu::noinline, gnu::no_instrument_function]] void keep_the_cpu_busy() {
  const std::clock_t end = std::clock() + CLOCKS_PER_SEC / 20;
  while (std::clock() < end) {
    for (int turn = 0; turn < 100'000; ++turn) asm volatile("");
  }
}

}  // namespace

void run_instrumented_loop() {
  constexpr int kCallsThatMakeItHot = 20'000;
  for (int call = 0; call < kCallsThatMakeItHot; ++call) do_nothing();
  allocate_below(kTrialStackDepth);
  keep_the_cpu_busy();
}

}  // namespace hperf::doctor
