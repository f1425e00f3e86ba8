#include "collector/doctor/instrumented_loop.h"

namespace hperf {
namespace {

[[gnu::noinline]] void do_nothing() { asm volatile(""); }

}  // namespace

void run_instrumented_loop() {
  for (int call = 0; call < 1000; ++call) do_nothing();
}

}  // namespace hperf
