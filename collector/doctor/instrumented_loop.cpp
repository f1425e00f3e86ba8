#include "collector/doctor/instrumented_loop.h"

#include <cstdlib>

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

}  // namespace

void run_instrumented_loop() {
  for (int call = 0; call < 1000; ++call) do_nothing();
  allocate_below(kTrialStackDepth);
}

}  // namespace hperf::doctor
