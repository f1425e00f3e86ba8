#include "agent/base/next.h"

namespace hperf::agent {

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
#undef HPERF_FIND
  store_release(g_next.found, true);
}

}  // namespace hperf::agent
