// Throws, forks, loads a plugin and allocates on all cores. Usage: storm SECONDS
#include <dlfcn.h>
#include <sys/wait.h>

#include <map>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "../truth.h"

std::mutex table_lock;
std::map<int, std::string> table;

APART void fail_below(int depth) {
  const std::string held(100, 'x');
  if (depth == 0) throw std::runtime_error(held);
  fail_below(depth - 1);
}

void throw_and_catch(int round) {
  try {
    fail_below(round % 20);
    CHECK(false);
  } catch (const std::runtime_error& error) {
    CHECK(std::string(error.what()).size() == 100);
  }
}

void allocate(int round) {
  std::string text(round * 7919L % 50'000, 'y');
  const std::lock_guard lock(table_lock);
  table[round % 1000].swap(text);
}

void load_plugin(int) {
  void* plugin = dlopen("./plugin.so", RTLD_NOW);
  CHECK(plugin != nullptr);
  CHECK(reinterpret_cast<int (*)()>(dlsym(plugin, "plugin_run"))() == 7);
  CHECK(dlclose(plugin) == 0);
}

void fork_child(int) {
  const pid_t child = fork();
  if (child == 0) {
    SPIN(2);
    free(malloc(1000));
    _exit(3);
  }
  int status = 0;
  CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 3);
  CHECK(usleep(100'000) == 0);
}

int main(int, char** argv) {
  const long end = clock_ns(CLOCK_MONOTONIC) + atol(argv[1]) * 1'000'000'000;
  std::vector<std::jthread> threads;
  const auto repeat = [&](void (*work)(int)) {
    threads.emplace_back([=] {
      for (int round = 0; clock_ns(CLOCK_MONOTONIC) < end; ++round) work(round);
    });
  };
  for (unsigned core = 0; core < std::thread::hardware_concurrency(); ++core) {
    for (const auto work : {throw_and_catch, allocate, load_plugin}) repeat(work);
  }
  repeat(fork_child);
}
