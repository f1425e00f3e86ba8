#include "agent/base/next.h"

namespace hperf {

void find_next_functions() {
#define HPERF_FIND(name) g_next.name = reinterpret_cast<decltype(g_next.name)>(dlsym(RTLD_NEXT, #name));
  HPERF_NEXT_FUNCTIONS(HPERF_FIND)
  HPERF_FIND(sigset)
#undef HPERF_FIND
  store_release(g_next.found, true);
}

}  // namespace hperf
