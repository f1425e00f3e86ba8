#include "agent/base/next.h"

namespace hperf::agent {
namespace {

ConditionFunctions find_conditions(const char* version) {
  const auto find = [version]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlvsym(RTLD_NEXT, name, version));
  };
  ConditionFunctions found{};
  find(found.wait, "pthread_cond_wait");
  find(found.timedwait, "pthread_cond_timedwait");
  find(found.signal, "pthread_cond_signal");
  find(found.broadcast, "pthread_cond_broadcast");
  return found;
}

}  // namespace

decltype(&dlsym) next_dlsym() {
  static decltype(&dlsym) found;
  if (load_relaxed(found) == nullptr) {
    const auto libcs = reinterpret_cast<decltype(&dlsym)>(dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34"));
    store_relaxed(found, reinterpret_cast<decltype(&dlsym)>(libcs(RTLD_NEXT, "dlsym")));
  }
  return load_relaxed(found);
}

void find_next_functions() {
#define HPERF_FIND(name) g_next.name = reinterpret_cast<decltype(g_next.name)>(dlsym(RTLD_NEXT, #name));
  HPERF_NEXT_FUNCTIONS(HPERF_FIND)
  HPERF_FIND(sigset)
#define HPERF_FIND_BLOCKING(Result, name, parameters, arguments) HPERF_FIND(name)
  HPERF_BLOCKING_FUNCTIONS(HPERF_FIND_BLOCKING)
#undef HPERF_FIND_BLOCKING
#undef HPERF_FIND
#if defined(__x86_64__)
  g_next.conditions = find_conditions("GLIBC_2.3.2");
  g_next.old_conditions = find_conditions("GLIBC_2.2.5");
#else
  g_next.conditions = find_conditions("GLIBC_2.17");
#endif
  store_release(g_next.found, true);
}

}  // namespace hperf::agent
