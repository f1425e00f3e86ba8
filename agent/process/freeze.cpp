#include "agent/process/freeze.h"

#include <dirent.h>
#include <fcntl.h>

#include "agent/base/fixed_text.h"
#include "agent/base/signal_mask.h"
#include "agent/settings/settings.h"

namespace hperf::agent {
namespace {

// glibc keeps this signal for setuid, and lets no thread block it.
constexpr int kUnblockableSignal = 33;

long process_id;
long spared_thread;

}  // namespace

void sleep_for_good() {
  change_signal_mask(SIG_BLOCK, ~SignalSet{0});
  for (;;) sys(SYS_ppoll, 0, 0, 0, 0);
}

void prepare_freeze() {
  constexpr unsigned long kHasRestorer = 0x04000000;
  const struct {
    void (*handler)();
    unsigned long flags;
    void (*restorer)();
    SignalSet mask;
  } action{sleep_for_good, SA_ONSTACK | kHasRestorer, sleep_for_good, ~SignalSet{0}};
  sys(SYS_rt_sigaction, kUnblockableSignal, &action, 0, sizeof(SignalSet));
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
        sys(SYS_tgkill, process_id, tid, kUnblockableSignal);
      offset += entry->d_reclen;
    }
  }
  sys(SYS_close, folder);
}

}  // namespace hperf::agent
