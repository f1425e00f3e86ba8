// How a wait went, by the three ways in which libc's calls tell.
#pragma once

#include <threads.h>

#include <cerrno>

#include "agent/waits/thread_waits.h"

namespace hperf::agent {

inline WaitOutcome by_error_number(int error) {
  if (error == 0 || error == EOWNERDEAD) return WaitOutcome::kGranted;
  return error == ETIMEDOUT || error == EINTR ? WaitOutcome::kGivenUp : WaitOutcome::kRefused;
}

inline WaitOutcome by_errno(long result) { return by_error_number(result < 0 ? errno : 0); }

inline WaitOutcome by_c11_result(int result) {
  return by_error_number(result == thrd_success ? 0 : result == thrd_timedout ? ETIMEDOUT : EINVAL);
}

}  // namespace hperf::agent
