// The C++ library's ways to wait. Most of them reach the kernel by a bare futex call.
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <future>
#include <latch>
#include <thread>

#include "../turns.h"

static std::promise<int> promise;
static std::atomic<int> gate;
static std::latch loaded(1);
static std::mutex mutex;
static std::condition_variable changed;
static bool ready;
static std::atomic<int> given;  // Counted last, so that no wake-up is a tail call.

APART void give_result() { promise.set_value(42), given = 1; }
APART void open_gate() { gate = 1, gate.notify_one(), given = 2; }
APART void finish_loading() { loaded.count_down(), given = 3; }

APART void announce() {
  mutex.lock(), ready = true, mutex.unlock();
  changed.notify_all(), given = 4;
}

APART void get_result() { CHECK(promise.get_future().get() == 42); }
APART void pass_gate() { gate.wait(0), CHECK(gate == 1); }
APART void await_loading() { loaded.wait(), CHECK(loaded.try_wait()); }

APART void await_news() {
  std::unique_lock lock(mutex);
  CHECK(changed.wait_for(lock, std::chrono::seconds(30), [] { return ready; }));
}

APART void give_up() {
  std::promise<void> never;
  CHECK(never.get_future().wait_for(std::chrono::milliseconds(250)) == std::future_status::timeout);
}

APART void doze() { std::this_thread::sleep_for(std::chrono::milliseconds(250)); }
APART void finish(std::thread& thread) { thread.join(), CHECK(!thread.joinable()); }

int main() {
  std::thread partner([] {
    await(1), nap(250), give_result();
    await(2), nap(250), open_gate();
    await(3), nap(250), finish_loading();
    await(4), nap(250), announce();
    await(5), nap(250);
  });
  TELL_WALL("get_result", reach(1); get_result());
  TELL_WALL("pass_gate", reach(2); pass_gate());
  TELL_WALL("await_loading", reach(3); await_loading());
  TELL_WALL("await_news", reach(4); await_news());
  TELL_WALL("finish", reach(5); finish(partner));
  TELL_WALL("give_up", give_up());
  TELL_WALL("doze", doze());
}
