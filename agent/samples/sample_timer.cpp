#include "agent/samples/sample_timer.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/utsname.h>

#include <algorithm>
#include <charconv>

#include "agent/base/own_descriptors.h"
#include "agent/recording/recording.h"
#include "agent/recording/recording_clock.h"
#include "agent/signals/reserved_signal.h"

namespace hperf::agent {
namespace {

// The calling thread's clocks that go in whole ticks: of all its CPU time, and of that in user code.
constexpr clockid_t kTickedClock = -4, kTickedUserClock = -3;

// An event stops after so many signals and is opened anew. Were the signal blocked by a raw system call, an endless
// queue of them would make the kernel send SIGIO.
constexpr int kSignalsPerEvent = 512;

timespec as_timespec(uint64_t ns) { return {time_t(ns / 1'000'000'000), long(ns % 1'000'000'000)}; }

uint64_t ticked_kernel_ns() {
  const uint64_t all = read_clock_ns(kTickedClock);
  return all - std::min(all, read_clock_ns(kTickedUserClock));
}

// Returns the address of its page, or -errno.
long open_event(long tid) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.config = PERF_COUNT_SW_TASK_CLOCK;
  attributes.sample_period = header().sample_period_ns;
  attributes.disabled = attributes.exclude_kernel = attributes.exclude_hv = 1;
  const long event = sys(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
  if (event < 0) return event;
  const f_owner_ex owner{F_OWNER_TID, static_cast<pid_t>(tid)};
  long result = sys(SYS_fcntl, event, F_SETOWN_EX, &owner);
  if (result == 0) result = sys(SYS_fcntl, event, F_SETSIG, kReservedSignal);
  if (result == 0) result = sys(SYS_fcntl, event, F_SETFL, O_ASYNC);
  if (result == 0) result = sys(SYS_ioctl, event, PERF_EVENT_IOC_REFRESH, kSignalsPerEvent);
  if (result == 0) result = sys(SYS_mmap, 0, page_size(), PROT_READ, MAP_SHARED, event, 0);
  sys(SYS_close, event);
  return result;
}

}  // namespace

bool kernel_has_harmless_timers() {
  utsname system{};
  sys(SYS_uname, &system);
  int major = 0, minor = 0;
  const char* dot = std::from_chars(system.release, std::end(system.release), major).ptr;
  std::from_chars(dot + 1, std::end(system.release), minor);
  return std::pair(major, minor) >= kFirstKernelWithHarmlessTimers;
}

uint64_t scheduler_tick_ns() {
  timespec tick{};
  sys(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &tick);
  return std::max(tick.tv_nsec, 1L);
}

bool SampleTimer::start(long tid) {
  sigevent notice{};
  notice.sigev_signo = kReservedSignal;
  notice.sigev_notify = SIGEV_THREAD_ID;
  notice._sigev_un._tid = static_cast<pid_t>(tid);
  int id = 0;
  if (sys(SYS_timer_create, kTickedClock, &notice, &id) < 0) return false;
  tid_ = tid;
  store_relaxed(timer_, id + 1);

  // The first sample comes at a random tick of the period, so that a short thread has its fair chance of one.
  const uint64_t tick = header().tick_ns;
  timer_period_ns_ = std::max(header().sample_period_ns, tick);
  const uint64_t phase = mix(tid, g_clock.now()) % timer_period_ns_;
  const itimerspec times{as_timespec(timer_period_ns_), as_timespec(phase / tick * tick + 1)};
  sys(SYS_timer_settime, id, 0, &times, 0);

  // A service manager's seccomp filter may answer perf_event_open by ending the process.
  if (header().sample_period_ns < tick && sys(SYS_prctl, PR_GET_SECCOMP) <= 0 && start_event()) {
    kernel_ns_ = ticked_kernel_ns();
    header().sample_source = format::SampleSource::kPerfEvents;
  }
  return true;
}

bool SampleTimer::start_event() {
  const long page = with_own_descriptors([this] { return open_event(tid_); });
  if (page > 0) store_relaxed(event_page_, reinterpret_cast<void*>(page));
  return page > 0;
}

void SampleTimer::stop_event() {
  if (void* page = __atomic_exchange_n(&event_page_, nullptr, __ATOMIC_RELAXED)) sys(SYS_munmap, page, page_size());
}

void SampleTimer::stop() {
  if (system_calls_forbidden()) return;
  if (const int timer = __atomic_exchange_n(&timer_, 0, __ATOMIC_RELAXED)) sys(SYS_timer_delete, timer - 1);
  stop_event();
}

uint64_t SampleTimer::weigh(const siginfo_t& info) {
  if (load_relaxed(timer_) == 0) return 0;
  if (info.si_code != SI_TIMER) {
    if (info.si_code == POLL_HUP) {
      stop_event();
      start_event();
    }
    return header().sample_period_ns;
  }
  // Ticks are merged in a long system call.
  if (load_relaxed(event_page_) == nullptr) return timer_period_ns_ * (1 + info.si_overrun);
  const uint64_t before = kernel_ns_;
  kernel_ns_ = std::max(before, ticked_kernel_ns());
  return kernel_ns_ - before;
}

}  // namespace hperf::agent
