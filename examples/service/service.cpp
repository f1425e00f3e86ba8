// A small order service with four planted faults, for docs/tutorial.md. Build with -DFIXED to mend them.
#include <hperf/probe.h>
#include <pthread.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

constexpr int kRequests = 400;
constexpr int kWorkers = 4;

struct Session {
  char token[256];
};

std::mutex cache_mutex;
std::atomic<int> next_request;
std::atomic<size_t> bytes_sent;

// Stands for a round trip to a database.
void run_query() { std::this_thread::sleep_for(std::chrono::microseconds(300)); }

void fetch_prices() { std::this_thread::sleep_for(std::chrono::milliseconds(30)); }

int read_cache() {
  const std::lock_guard lock(cache_mutex);
  return 42;
}

void refresh_cache() {
#ifdef FIXED
  fetch_prices();
  const std::lock_guard lock(cache_mutex);
#else
  const std::lock_guard lock(cache_mutex);  // Fault: every request waits while the prices are fetched.
  fetch_prices();
#endif
}

void load_items([[maybe_unused]] int items) {
#ifdef FIXED
  run_query();
#else
  for (int item = 0; item < items; ++item) run_query();          // Fault: one query for each item.
#endif
}

bool check_session(int request) {
  std::unique_ptr<Session> session(new Session{});
  std::snprintf(session->token, sizeof(session->token), "token-%d", request);
  const bool expired = request % 10 == 0;
#ifndef FIXED
  if (expired) return session.release() == nullptr;  // Fault: nobody frees an expired session.
#endif
  return !expired;
}

// hperf: budget_allocs=400
std::string render_reply(int price) {
  std::string reply;
  reply.reserve(4096);
  for (int row = 0; row < 50; ++row) {
#ifdef FIXED
    reply += "<tr><td>price in cents</td><td>";
#else
    const std::string cell = "<tr><td>price in cents</td><td>";  // Fault: a temporary for each row.
    reply += cell;
#endif
    reply += std::to_string(price + row);
  }
  return reply;
}

void handle_request(int request) {
  check_session(request);
  load_items(request % 100 == 77 ? 150 : 1);
  bytes_sent += render_reply(read_cache()).size();
}

void serve() {
  pthread_setname_np(pthread_self(), "worker");
  for (int request = next_request++; request < kRequests; request = next_request++) {
    const std::string label = "order-" + std::to_string(request);
    HPERF_LABELLED_SCOPE("request", label.c_str());
    handle_request(request);
  }
}

int main() {
  std::vector<std::thread> workers;
  workers.reserve(kWorkers);
  for (int worker = 0; worker < kWorkers; ++worker) workers.emplace_back(serve);
  for (int refresh = 0; refresh < 4; ++refresh) {
    std::this_thread::sleep_for(std::chrono::milliseconds(4));
    refresh_cache();
  }
  for (std::thread& worker : workers) worker.join();
  std::printf("served %d requests, %zu bytes\n", kRequests, bytes_sent.load());
}
