#include "agent/process/lock_in.h"

#include <cerrno>

#include "agent/process/ending.h"
#include "agent/process/fork.h"
#include "agent/process/image.h"
#include "agent/process/run.h"
#include "agent/process/sampling.h"
#include "agent/process/threads.h"
#include "agent/recording/recording_clock.h"
#include "agent/signals/alternate_stack.h"
#include "agent/signals/dispositions.h"

namespace hperf::agent {
namespace {

constexpr size_t kRoomUnderSeccomp = size_t{32} << 20;

}  // namespace

void prepare_for_new_root() {
  notice_fork();
  const InsideAgent inside;
  if (is_recording() && !system_calls_forbidden()) g_recording.grow_to_full_length();
}

void prepare_for_new_user(uid_t effective_user) {
  constexpr uid_t kUnchanged = -1, kRoot = 0;
  if (system_calls_forbidden() || effective_user == kUnchanged || effective_user == kRoot ||
      effective_user == sys(SYS_geteuid))
    return;
  prepare_for_new_root();
  if (!is_recording()) return;
  header().later_user = effective_user;
  expect_recordings_of(effective_user);
}

void prepare_for_seccomp() {
  if (system_calls_forbidden()) return;
  const bool owns = owns_recording();
  if (!owns && is_recording()) return;
  const int saved_errno = errno;
  if (owns) {
    add_note(format::kConfined);
    g_recording.reserve_last_room(kRoomUnderSeccomp);
    refresh_thread_name();
    end_sampling();
    g_epoch.records_waits = false;
    g_clock.add_anchor();
    announce_late_reports("the program is installing a seccomp filter, so its reports must wait until it has ended");
  }
  g_dispositions.hand_back();
  block_noted_faults();
  withdraw_alternate_stack();
  forbid_system_calls();
  errno = saved_errno;
}

void prepare_for_clock_ban() {
  if (!is_recording()) return;
  add_note(format::kClockForbidden);
  prepare_for_seccomp();
  detach_thread();
  stop_recording();
}

}  // namespace hperf::agent
