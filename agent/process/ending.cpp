#include "agent/process/ending.h"

#include <cerrno>
#include <cstring>

#include "agent/base/log.h"
#include "agent/base/single_threaded.h"
#include "agent/calls/charges.h"
#include "agent/format/collector_calls.h"
#include "agent/launch/collector.h"
#include "agent/launch/confinement.h"
#include "agent/process/brief_forks.h"
#include "agent/process/fork.h"
#include "agent/process/freeze.h"
#include "agent/process/image.h"
#include "agent/process/last_look.h"
#include "agent/process/sampling.h"
#include "agent/process/threads.h"
#include "agent/recording/recording_clock.h"

namespace hperf::agent {
namespace {

using format::Ending;

// The process and thread that is ending the image. A forked child sees its parent's, which is nothing to it.
uint64_t ender;

// Waits while another thread is ending the image. False if this thread is doing so already.
bool claim_ending(StopPoint point) {
  const uint64_t self = static_cast<uint64_t>(g_image.pid) << 32 | sys(SYS_gettid);
  for (constexpr timespec kNap{0, 1'000'000};; sys(SYS_nanosleep, &kNap, 0)) {
    const uint64_t holder = load_acquire(ender);
    if (holder == self) return false;
    if (holder >> 32 != self >> 32 && atomic_replace(ender, holder, self)) return true;
    stop_if_freezing(point);
  }
}

void note_ending(Ending ending, int code) {
  refresh_thread_name();
  if (tls.context != nullptr && tls.waits != nullptr) tls.context->accounts.read_in_full();
  take_over_brief_forks();
  g_clock.add_anchor();
  header().ending_code = code;
  header().ending_tid = sys(SYS_gettid);
  header().end = g_clock.now();
  store_release(header().ending, ending);
}

bool is_busy() { return read_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - g_image.cpu_ns_at_start >= format::kBusyProcessNs; }

// A shell's forks, which only go on to exec, would each leave a report of the shell.
bool deserves_reports(Ending ending) {
  const uint32_t flags = header().flags;
  if ((flags & (format::kInstrumented | format::kCollectsForks)) != 0) return true;
  if ((flags & format::kOrIfBusy) != 0 && is_busy()) {
    __atomic_fetch_and(&header().flags, ~format::kOnlyIfInstrumented, __ATOMIC_RELAXED);  // for the collector
    return true;
  }
  const bool mere_launcher = ending == Ending::kExec && (flags & format::kForked) != 0 &&
                             g_settings.follow != Follow::kAll && !(g_settings.follow == Follow::kAuto && is_busy());
  return (flags & format::kOnlyIfInstrumented) == 0 && !mere_launcher;
}

// Whether this process can reach its recording and the run's folder.
bool has_access() { return !is_confined() && !g_recording.is_guest() && !g_recording.place().folder_is_closed; }

bool is_brief_fork() {
  return (header().flags & (format::kForked | format::kInstrumented)) == format::kForked && is_single_threaded() &&
         !is_busy() && has_access() && g_recording.is_in_place();
}

// The program may have cleaned its own folder, or an exec may have failed.
bool ensure_file() {
  if (!has_access() || g_recording.is_in_place()) return true;
  const long result = g_recording.rewrite(is_single_threaded());
  map_control_page();
  if (result < 0)
    warn("the recording was removed, and cannot be written again in ", g_recording.place().folder, ": ",
         describe_error(result));
  return result >= 0;
}

// A copy that ensure_file has made would only go stale.
void remove_copy() {
  if (has_access() && !g_recording.is_in_place()) g_recording.place().remove_files();
}

void say_how_to_finish(std::string_view cause, std::string_view subject = "") {
  if (!may_print(format::LogLevel::kWarn)) return;
  on_spare_stack([&] {
    const RecordingPlace& place = g_recording.place();
    LogLine line;
    line.add(cause, subject, "; the recording is kept. Finish it with: hperf ",
             place.folder_is_closed ? "report '" : "collect '");
    for (const char letter : (place.folder_is_closed ? place.folder : place.path).view())
      letter == '\'' ? line.add("'\\''") : line.add(letter);
    print_line(line.add('\''));
  });
}

// Reports would take room that the rest of the run may need.
bool must_wait_for_room(Ending ending) {
  const bool ends_run = (header().flags & format::kFirstProcess) != 0 && ending != Ending::kExec;
  const RecordingPlace& place = g_recording.place();
  return !ends_run && place.disk_is_nearly_full && free_bytes_at(place.folder.c_str()) < kDiskReserveBytes;
}

bool collect(bool announce) {
  if (!has_access()) {
    if (announce) say_how_to_finish("the program has confined itself");
    return false;
  }
  if (!ensure_file()) return false;
  if (must_wait_for_room(header().ending)) {
    if (announce) say_how_to_finish("the disk is nearly full");
    return false;
  }
  const char* path = g_recording.place().path.c_str();
  const CollectorResult result = announce && may_print(format::LogLevel::kWarn)
                                     ? run_collector({format::kCollectCommand, format::kAnnounceFlag, path})
                                     : run_collector({format::kCollectCommand, path});
  switch (result) {
    case CollectorResult::kDone: return true;
    case CollectorResult::kFailed:
    case CollectorResult::kConfined: break;
    case CollectorResult::kDied: say_how_to_finish("the collector was stopped"); break;
    case CollectorResult::kMissing: say_how_to_finish("there is no collector at ", collector_path().view()); break;
    case CollectorResult::kNotStarted: say_how_to_finish("cannot start ", collector_path().view()); break;
  }
  return false;
}

}  // namespace

bool finish_process(Ending ending, int code, StopPoint point) {
  if (system_calls_forbidden()) notice_fork();
  if (system_calls_forbidden() && is_recording()) {
    g_clock.add_anchor();
    header().ending_code = code;
    header().end = g_clock.now();
    store_release(header().ending, ending);
  }
  if (!owns_recording()) return false;
  change_signal_mask(SIG_BLOCK, ~SignalSet{0});
  if (!claim_ending(point)) return false;
  note_ending(ending, code);
  if (!deserves_reports(ending)) {
    g_recording.discard();
    return false;
  }
  const bool froze = take_last_look(point);
  if (is_brief_fork() && leave_reports_to_ancestor()) return froze;
  collect(true);
  return froze;
}

ExecAttempt::ExecAttempt(bool run_goes_on) {
  if (!owns_recording()) return;
  const InsideAgent inside;
  const int saved_errno = errno;
  const SavedRegisters registers = save_registers();
  began_ = claim_ending(stop_point_at(registers));
  if (!began_) return;
  if (tls.context != nullptr) stop_samples(*tls.context);
  note_ending(Ending::kExec, 0);
  if (deserves_reports(Ending::kExec)) {
    take_last_look_before_exec(stop_point_at(registers));
    reported_ = collect(!run_goes_on);
  } else {
    g_recording.discard();
  }
  errno = saved_errno;
}

ExecAttempt::~ExecAttempt() {
  if (!began_) return;
  const InsideAgent inside;
  const int saved_errno = errno;
  const format::Ticks began = header().end;
  header().end = 0;
  forget_last_look();
  store_release(header().ending, Ending::kNone);
  store_release(header().is_finished, 0);
  if (ensure_file() && reported_)
    run_collector({format::kCollectCommand, format::kRetractFlag, g_recording.place().path.c_str()});
  remove_copy();
  if (tls.context != nullptr && !inside.is_nested()) charge_agent_time(tls.context->calls, began);
  if (tls.context != nullptr && tls.waits != nullptr) start_samples(*tls.context);
  store_release(ender, 0);
  errno = saved_errno;
}

bool write_snapshot(const char* prefix) {
  const SavedRegisters registers = save_registers();
  if (!owns_recording() || !claim_ending(stop_point_at(registers))) return false;
  const int saved_errno = errno;
  refresh_thread_name();
  g_clock.add_anchor();
  const bool written =
      has_access() && ensure_file() &&
      run_collector({"snapshot", "--recording", g_recording.place().path.c_str(),
                     FixedText<NAME_MAX>().add("--prefix=", prefix).c_str()}) == CollectorResult::kDone;
  remove_copy();
  store_release(ender, 0);
  errno = saved_errno;
  return written;
}

bool owns_recording() {
  if (system_calls_forbidden()) return false;
  notice_fork();
  return is_recording() && sys(SYS_getpid) == g_image.pid;
}

void announce_late_reports(std::string_view cause) {
  if (deserves_reports(Ending::kNone)) say_how_to_finish(cause);
}

}  // namespace hperf::agent
