// Computes where a signal handler has no room, while other threads throw, allocate and load a plugin.
#include <dlfcn.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <atomic>
#include <stdexcept>
#include <thread>

#include "../truth.h"

static std::atomic<bool> done;

// A stack that faults when it is overrun.
static stack_t guarded_stack(size_t size) {
  const size_t guard = 1 << 16;
  auto* base = (char*)mmap(nullptr, guard + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(mprotect(base, guard, PROT_NONE) == 0);
  return {base + guard, 0, size};
}

APART void on_full_stack() {
  volatile char used[7000];
  used[0] = 1;
  SPIN(230 * used[0]);
}

APART void with_small_signal_stack() { SPIN(230); }

APART void fail() { throw std::runtime_error("a message that is long enough to be allocated"); }

static void throw_often() {
  while (!done) {
    try {
      fail();
    } catch (const std::exception&) {
    }
    SPIN(0.005);
  }
}

static void load_often() {
  while (!done) {
    void* plugin = dlopen("./plugin.so", RTLD_NOW);
    CHECK(plugin && ((int (*)())dlsym(plugin, "plugin_run"))() == 7 && dlclose(plugin) == 0);
  }
}

int main() {
  std::thread thrower(throw_often), loader(load_often);
  ucontext_t scheduler, fiber;
  getcontext(&fiber);
  fiber.uc_stack = guarded_stack(8192);
  fiber.uc_link = &scheduler;
  makecontext(&fiber, on_full_stack, 0);
  TELL_CPU("on_full_stack", CHECK(swapcontext(&scheduler, &fiber) == 0));

  stack_t own = guarded_stack(8192), seen;
  CHECK(sigaltstack(&own, &seen) == 0 && seen.ss_flags == SS_DISABLE);
  TELL_CPU("with_small_signal_stack", with_small_signal_stack());
  CHECK(sigaltstack(nullptr, &seen) == 0 && seen.ss_sp == own.ss_sp && seen.ss_size == own.ss_size);
  done = true;
  thrower.join();
  loader.join();
}
