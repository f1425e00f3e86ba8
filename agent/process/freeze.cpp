#include "agent/process/freeze.h"

#include <dirent.h>
#include <fcntl.h>

#include <cstring>

#include "agent/base/files.h"
#include "agent/process/thread_contexts.h"
#include "agent/settings/settings.h"
#include "agent/signals/reserved_signal.h"

namespace hperf::agent {
namespace {

// A thread that can run may have to wait long for a processor. One that sleeps on has blocked the signal.
constexpr uint64_t kMostNsForRunning = 2'000'000'000, kMostNsForSleeping = 20'000'000;

bool is_freezing;
const ThreadRoots* frozen;

[[noreturn]] void stop_for_good(StopPoint point) {
  change_signal_mask(SIG_BLOCK, ~SignalSet{0});
  ThreadRoots roots = roots_of_own_thread(point);
  do {
    roots.next = load_acquire(frozen);
  } while (!atomic_replace(frozen, roots.next, &roots));
  for (;;) sys(SYS_ppoll, 0, 0, 0, 0);
}

// Inside the agent it may hold a lock, or have a table half changed. Then the signal comes again as it leaves.
void on_freeze_signal(int, siginfo_t*, void* context) {
  auto& interrupted = *static_cast<ucontext_t*>(context);
  if (!is_inside_agent()) stop_for_good(stop_point_at(interrupted));
  bits_of(interrupted.uc_sigmask) |= signal_bit(kReservedSignal);
  atomic_or(tls.held_signals, signal_bit(kReservedSignal));
  sys(SYS_tgkill, sys(SYS_getpid), sys(SYS_gettid), kReservedSignal);
}

// False if the list may lack some, since threads came or went meanwhile.
template <class Visit>
bool for_each_other_thread(long pid, long own_tid, Visit visit) {
  const long folder =
      sys(SYS_openat, AT_FDCWD, FixedText<32>().add("/proc/", pid, "/task").c_str(), O_RDONLY | O_CLOEXEC);
  alignas(dirent64) char entries[2048] = {};
  uint64_t count = 0;
  for (long size = 0; (size = sys(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
    for (long offset = 0; offset < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries + offset);
      uint64_t tid = 0;
      if (parse_number(entry->d_name, tid) && static_cast<long>(tid) != own_tid) visit(static_cast<long>(tid));
      ++count;
      offset += entry->d_reclen;
    }
  }
  struct stat status {};
  sys(SYS_fstat, folder, &status);
  sys(SYS_close, folder);
  return count > 0 && count >= status.st_nlink;
}

// In the order of how long they are worth waiting for.
enum class Activity { kNone, kSleeping, kRunning };

// The main thread stays listed after its end, and io_uring's workers run none of the program's code.
Activity activity_of(long pid, long tid) {
  constexpr int kFieldsUpToFlags = 7;
  constexpr uint64_t kIoWorker = 0x10;
  char text[256] = {};
  if (read_file(FixedText<64>().add("/proc/", pid, "/task/", tid, "/stat").c_str(), text) <= 0)
    return Activity::kRunning;  // it has just gone, and may have started another
  const char* field = std::strrchr(text, ')');
  const char state = field != nullptr ? field[2] : 'R';
  for (int count = 0; count < kFieldsUpToFlags && field != nullptr; ++count) field = std::strchr(field + 1, ' ');
  uint64_t flags = 0;
  if (field != nullptr) parse_number({field + 1, std::strcspn(field + 1, " ")}, flags);
  if (state == 'Z' || (flags & kIoWorker) != 0) return Activity::kNone;
  return state == 'S' || state == 'T' || state == 't' ? Activity::kSleeping : Activity::kRunning;
}

class Freezer {
 public:
  Freezer(long pid, long own_tid) : pid_(pid), own_tid_(own_tid) {}
  Freezer(const Freezer&) = delete;
  Freezer& operator=(const Freezer&) = delete;
  ~Freezer() { progress_.release(); }

  // Signals the threads that are new. Returns what the busiest of those that have not stopped is doing.
  Activity look_once() {
    const ThreadRoots* const newest = frozen_threads();
    for (const ThreadRoots* thread = newest; thread != newest_seen_; thread = thread->next)
      progress_.put(mix(0, thread->tid), kStopped);
    newest_seen_ = newest;
    Activity busiest = Activity::kNone;
    const bool is_whole = for_each_other_thread(pid_, own_tid_, [&](long tid) {
      const Progress progress = progress_.find(mix(0, tid));
      if (progress == kNew) {
        sys(SYS_tgkill, pid_, tid, kReservedSignal);
        progress_.put(mix(0, tid), kSignalled);
        busiest = Activity::kRunning;
      } else if (progress == kSignalled && busiest != Activity::kRunning) {
        busiest = std::max(busiest, activity_of(pid_, tid));
      }
    });
    return is_whole ? busiest : Activity::kRunning;
  }

 private:
  enum Progress : uint8_t { kNew, kSignalled, kStopped };

  long pid_, own_tid_;
  IdMap<Progress> progress_;
  const ThreadRoots* newest_seen_ = nullptr;
};

uint64_t monotonic_ns() {
  timespec now{};
  sys(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
  return now.tv_sec * uint64_t{1'000'000'000} + now.tv_nsec;
}

}  // namespace

void prepare_freeze() {
  handle_reserved_signal(on_freeze_signal);
  store_release(is_freezing, true);
}

bool freeze_other_threads(long pid, long own_tid) {
  constexpr long kFirstNapNs = 25'000, kLongestNapNs = 2'000'000;
  Freezer freezer(pid, own_tid);
  const uint64_t began = monotonic_ns();
  uint64_t slept_ns = 0;
  for (timespec nap{0, kFirstNapNs};; nap.tv_nsec = std::min(2 * nap.tv_nsec, kLongestNapNs)) {
    const Activity activity = freezer.look_once();
    if (activity == Activity::kNone) return true;
    slept_ns = activity == Activity::kSleeping ? slept_ns + nap.tv_nsec : 0;
    if (slept_ns > kMostNsForSleeping || monotonic_ns() - began > kMostNsForRunning) return false;
    sys(SYS_nanosleep, &nap, 0);
  }
}

bool is_only_thread(long pid, long own_tid) {
  bool is_alone = true;
  return for_each_other_thread(pid, own_tid, [&](long tid) { is_alone &= activity_of(pid, tid) == Activity::kNone; }) &&
         is_alone;
}

const ThreadRoots* frozen_threads() { return load_acquire(frozen); }

ThreadRoots roots_of_own_thread(StopPoint point) {
  const MachineStacks* machine = tls.context != nullptr ? &tls.context->calls.machine : nullptr;
  return own_roots(point, machine != nullptr && (machine->fiber() != 0 || machine->side_stack().contains(point.sp)));
}

void stop_if_freezing(StopPoint point) {
  if (load_acquire(is_freezing)) stop_for_good(point);
}

}  // namespace hperf::agent
