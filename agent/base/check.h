// Checks of the agent's invariants. They cost nothing unless HPERF_DEBUG_CHECKS is defined, as it is for the tests.
#pragma once

namespace hperf::agent {

[[noreturn]] void fail_check(const char* condition, const char* file, int line);

}  // namespace hperf::agent

#ifdef HPERF_DEBUG_CHECKS
#define HPERF_CHECK(condition) ((condition) ? void() : ::hperf::agent::fail_check(#condition, __FILE__, __LINE__))
#else
#define HPERF_CHECK(condition) static_cast<void>(sizeof(condition))
#endif
