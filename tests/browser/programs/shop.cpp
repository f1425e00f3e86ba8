// Two clerks take orders. One order is slow, each leaks a receipt, and the stock is the heap's peak.
// Usage: shop ORDERS [crash]
#include <hperf/probe.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr int kSlowOrder = 7;
thread_local void* volatile last_block;
thread_local volatile int sink;

void count_coin() { sink = 1; }

void wrap() {
  last_block = std::malloc(48);
  std::free(last_block);
}

void print_receipt() { last_block = std::malloc(100); }

void wait_for_supplier() { usleep(200'000); }

int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

void take_order(int order) {
  HPERF_LABELLED_SCOPE("order", ("order-" + std::to_string(order)).c_str());
  const hperf_tick tick = hperf_tick_start("checkout");
  for (int coin = 0; coin < 50; ++coin) count_coin();
  wrap();
  sink = fibonacci(6);
  print_receipt();
  if (order == kSlowOrder) wait_for_supplier();
  hperf_tick_end(tick);
}

void work(const char* name, int first, int orders) {
  pthread_setname_np(pthread_self(), name);
  for (int order = first; order < orders; order += 2) take_order(order);
}

void take_stock() {
  const std::vector<char> stock(1 << 20);
  usleep(20'000);
}

void drop_the_till() { std::raise(SIGSEGV); }

}  // namespace

int main(int argc, char** argv) {
  const int orders = std::stoi(argv[1]);
  take_stock();
  std::array clerks = {std::thread(work, "clerk-even", 0, orders), std::thread(work, "clerk-odd", 1, orders)};
  for (std::thread& clerk : clerks) clerk.join();
  if (argc > 2) drop_the_till();
}
