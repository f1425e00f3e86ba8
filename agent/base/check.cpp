#include "agent/base/check.h"

#include <unistd.h>

#include "agent/base/files.h"
#include "agent/platform/syscall.h"

namespace hperf::agent {

// Not by a signal, which the program might handle.
void fail_check(const char* condition, const char* file, int line) {
  constexpr int kInternalError = 70;
  write_all(STDERR_FILENO, FixedText<300>().add("agent check failed: ", file, ':', line, ": ", condition, '\n').view());
  sys(SYS_exit_group, kInternalError);
  __builtin_trap();
}

}  // namespace hperf::agent
