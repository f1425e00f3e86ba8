#include "agent/process/freeze.h"

#include <dirent.h>
#include <fcntl.h>

#include "agent/base/fixed_text.h"
#include "agent/base/signal_mask.h"
#include "agent/settings/settings.h"
#include "agent/signals/reserved_signal.h"

namespace hperf::agent {
namespace {

long process_id;
long spared_thread;

}  // namespace

void sleep_for_good() {
  change_signal_mask(SIG_BLOCK, ~SignalSet{0});
  for (;;) sys(SYS_ppoll, 0, 0, 0, 0);
}

void prepare_freeze() {
  handle_reserved_signal([](int, siginfo_t*, void*) { sleep_for_good(); });
  process_id = sys(SYS_getpid);
  spared_thread = sys(SYS_gettid);
}

void freeze_other_threads() {
  const long folder =
      sys(SYS_openat, AT_FDCWD, FixedText<32>().add("/proc/", process_id, "/task").c_str(), O_RDONLY | O_CLOEXEC);
  alignas(dirent64) char entries[4096] = {};
  for (long size = 0; (size = sys(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
    for (long offset = 0; offset < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries + offset);
      uint64_t tid = 0;
      if (parse_number(entry->d_name, tid) && static_cast<long>(tid) != spared_thread)
        sys(SYS_tgkill, process_id, tid, kReservedSignal);
      offset += entry->d_reclen;
    }
  }
  sys(SYS_close, folder);
}

}  // namespace hperf::agent
