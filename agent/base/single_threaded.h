// Whether the process has never had a second thread, so that locks can be spared.
#pragma once

#include <sys/single_threaded.h>

namespace hperf::agent {

inline const char* g_single_threaded = &__libc_single_threaded;

[[gnu::always_inline]] inline bool is_single_threaded() { return *g_single_threaded != 0; }

// libc does not learn of the threads that another namespace's copy of it starts.
inline void expect_unseen_threads() { g_single_threaded = ""; }

}  // namespace hperf::agent
