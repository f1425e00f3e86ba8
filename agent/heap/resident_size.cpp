#include "agent/heap/resident_size.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/single_threaded.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstring>
#include <iterator>

#include "agent/base/atomic.h"
#include "agent/base/memory.h"
#include "agent/base/signal_mask.h"
#include "agent/launch/confinement.h"

namespace hperf {
namespace {

uint64_t read_statm() {
  const long file = sys(SYS_openat, AT_FDCWD, "/proc/thread-self/statm", O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  char fields[128] = {};
  sys(SYS_read, file, fields, sizeof fields - 1);
  sys(SYS_close, file);
  uint64_t pages = 0;
  if (const char* second = std::strchr(fields, ' ')) std::from_chars(second + 1, std::end(fields), pages);
  return pages * page_size();
}

int read_with_own_descriptors(void* bytes) {
  if (sys(SYS_close_range, 0, ~0U, CLOSE_RANGE_UNSHARE) == 0) *static_cast<uint64_t*>(bytes) = read_statm();
  return 0;
}

}  // namespace

uint64_t read_resident_bytes() {
  if (is_sealed() || has_new_seccomp_filter()) return 0;
  if (__libc_single_threaded != 0) return read_statm();
  // Another thread may be counting on the lowest free descriptor, so a task that lives for microseconds opens the file.
  alignas(16) static char stack[4096];
  uint64_t bytes = 0;
  const SignalsBlocked blocked;
  const int saved_errno = errno;
  // A thread's usual flags, which are all that valgrind and QEMU take.
  constexpr int kFlags = CLONE_VM | CLONE_SIGHAND | CLONE_THREAD | CLONE_FILES | CLONE_FS | CLONE_SYSVSEM |
                         CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
  pid_t task = 0;
  clone(read_with_own_descriptors, stack + sizeof stack, kFlags, &bytes, &task, nullptr, &task);
  while (const pid_t running = load_acquire(task)) sys(SYS_futex, &task, FUTEX_WAIT, running, 0);
  errno = saved_errno;
  return bytes;
}

}  // namespace hperf
