#include "agent/process/image.h"

#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include <cerrno>

#include "agent/base/log.h"
#include "agent/base/next.h"
#include "agent/base/own_mappings.h"
#include "agent/calls/filter.h"
#include "agent/calls/unhooking.h"
#include "agent/heap/thread_heap.h"
#include "agent/launch/collector.h"
#include "agent/launch/confinement.h"
#include "agent/process/child_environment.h"
#include "agent/process/ended_threads.h"
#include "agent/process/run.h"
#include "agent/process/sampling.h"
#include "agent/recording/free_records.h"
#include "agent/recording/modules.h"
#include "agent/recording/recording_clock.h"
#include "agent/stacks/paused_fibers.h"
#include "agent/unwind/libunwind_rules.h"
#include "agent/waits/releases.h"

extern "C" void* __libc_stack_end;

namespace hperf::agent {
namespace {

constexpr size_t kUsualCapacity = size_t{4} << 30;

// Copies, since the program may overwrite its arguments and its environment before it forks.
struct Description {
  FixedText<NAME_MAX + 1> program;
  std::string_view command;
  std::string_view include_patterns;
  std::string_view exclude_patterns;
} description;

std::string_view keep(std::string_view text) {
  char* copy = text.empty() ? nullptr : allocate_array<char>(text.size());
  if (copy == nullptr) return "";
  std::copy(text.begin(), text.end(), copy);
  return {copy, text.size()};
}

// The kernel lays the arguments end to end, and their count and addresses at the start of the stack.
std::string_view read_command() {
  const auto* start = static_cast<const long*>(__libc_stack_end);
  const auto* arguments = reinterpret_cast<char* const*>(start + 1);
  const char* end = arguments[0];
  for (long index = 0; index < start[0] && end != nullptr && arguments[index] == end; ++index)
    end += std::strlen(end) + 1;
  return {arguments[0], end};
}

std::string_view last_part(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path;
}

// Another definition first in line, such as the program's own, may or may not call on to ours.
bool is_first_malloc() {
  Dl_info first{}, own{};
  ElfW(Sym)* symbol = nullptr;
  dladdr(reinterpret_cast<void*>(&is_first_malloc), &own);
  if (dladdr1(dlsym(RTLD_DEFAULT, "malloc"), &first, reinterpret_cast<void**>(&symbol), RTLD_DL_SYMENT) == 0)
    return true;
  return first.dli_fbase == own.dli_fbase || symbol == nullptr || symbol->st_shndx == SHN_UNDEF;
}

HookMode choose_mode() {
  if (g_settings.counter_count > 0 || !g_clock.uses_cycles()) return kAlwaysSlow;
  if (g_settings.cpu_time) return kWatchesSwitches;
  return g_settings.timing != format::Timing::kExact || g_settings.has_patterns || g_settings.max_depth < UINT32_MAX
             ? kSomeUntimed
             : kAllTimed;
}

void describe_image(format::Header& to, std::string_view image_id, long parent_pid) {
  Arena& arena = g_process_records.arena;
  to.layout_version = format::kLayoutVersion;
  to.log_level = g_settings.log_level;
  to.rank = g_run.rank;
  to.job_ranks = g_run.job_ranks;
  to.pid = g_image.pid;
  to.parent_pid = parent_pid;
  to.run_id = arena.place_text(g_run.id.view());
  to.run_variable = arena.place_text(run_variable());
  to.image_id = arena.place_text(image_id);
  to.folder = arena.place_text(g_run.folder.view());
  to.program = arena.place_text(description.program.view());
  to.command = arena.place_text(description.command);
  to.host = arena.place_text(host_name());
  if (!description.include_patterns.empty()) to.include_patterns = arena.place_text(description.include_patterns);
  if (!description.exclude_patterns.empty()) to.exclude_patterns = arena.place_text(description.exclude_patterns);
  to.wall_offset_ns = static_cast<int64_t>(g_run.wall_offset_ns);
  to.run_start_wall_ns = static_cast<int64_t>(g_run.start_wall_ns);
  to.has_cpu_time = g_settings.cpu_time;
  to.counter_count = g_settings.counter_count;
  for (size_t index = 0; index < g_settings.counter_count; ++index) {
    std::strncpy(to.counter_names[index], g_settings.counters[index]->name, sizeof to.counter_names[index] - 1);
  }
  g_clock.describe(to);
  describe_sampling(to);
}

// What a new header takes over from the settings, or from the parent's.
struct Heritage {
  uint32_t flags;
  uint32_t notes;
  format::Calibration calibration;
  long parent_pid;
  uint32_t pause_switches;
};

bool fill_header(const Heritage& heritage, std::string_view image_id) {
  header().flags = heritage.flags | (g_recording.place().disk_is_nearly_full ? format::kDiskNearlyFull : 0U);
  header().notes = heritage.notes;
  header().calibration = heritage.calibration;
  describe_image(header(), image_id, heritage.parent_pid);
  header().pause_switches = heritage.pause_switches;
  std::ranges::fill(header().switched_at, header().start);
  if ((header().notes & format::kOutOfRoom) != 0) return false;
  map_control_page();
  store_release(header().magic, format::kMagic);
  return true;
}

bool create_recording(const Heritage& heritage) {
  const auto image_id = make_image_id(description.program.view(), g_image.pid);
  const bool expected = g_run.expected_user != 0 && static_cast<long>(g_run.expected_user) == sys(SYS_geteuid);
  const bool usual = g_settings.budget.events <= format::kMaxProcessEvents;
  long result = g_recording.place().choose(g_run.folder, image_id.view(), expected);
  if (result == 0) result = g_recording.create(usual ? kUsualCapacity : RecordingFile::kMaxBytes);
  if (result == 0) {
    if (g_run.is_first_process) hide_run_folder();
    if (fill_header(heritage, image_id.view())) return true;
    g_recording.place().remove_files();
    result = -ENOSPC;
  }
  warn("cannot record in ", g_run.folder, ": ", describe_error(result),
       "; the program runs unprofiled. HPERF_OUTPUT chooses another folder");
  return false;
}

bool record_as_guest(const Heritage& heritage) {
  return g_recording.become_guest() &&
         fill_header(heritage, make_image_id(description.program.view(), g_image.pid).view());
}

uint32_t conditions_for_reports() {
  if (g_settings.follow == Follow::kAuto) return format::kOnlyIfInstrumented | format::kOrIfBusy;
  return g_settings.follow == Follow::kInstrumented ? format::kOnlyIfInstrumented : 0U;
}

bool start_first_recording() {
  find_program();
  const std::string_view command = read_command();
  const std::string_view invoked_as = last_part(command.empty() ? "" : command.data());
  // Links may give one file many names. The first argument alone may be anything.
  const std::string_view file = last_part(program_path().view());
  const std::string_view started_as = last_part(reinterpret_cast<const char*>(getauxval(AT_EXECFN)));
  description.program.assign(!invoked_as.empty() && invoked_as == started_as ? invoked_as : file);
  g_image.pid = sys(SYS_getpid);
  g_image.cpu_ns_at_start = read_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
  remember_own_variables();
  join_run(description.program.view());
  const bool first = g_run.is_first_process;
  // Of a job's ranks, one speaks.
  configure_log(read_log_level(), first && g_run.rank <= 0 ? g_image.pid : 0, g_run.log_stream);
  g_settings = read_settings();
  if (!first && !is_followed(g_settings, file) && !is_followed(g_settings, invoked_as)) return false;

  g_clock.start(g_settings.cycle_clock && cycle_clock_is_trusted());
  description.command = keep(command);
  description.include_patterns = keep(g_settings.include_patterns);
  description.exclude_patterns = keep(g_settings.exclude_patterns);
  find_collector();
  g_image.mode = choose_mode();
  g_unhooking.is_possible = g_settings.timing == format::Timing::kLean || g_settings.has_patterns;
  g_image.sees_allocator = is_first_malloc();
  const bool own_allocator = g_settings.heap && !g_image.sees_allocator;
  const uint32_t flags = (first ? format::kFirstProcess : 0U) | (has_fast_timing() ? format::kFastTiming : 0U) |
                         (g_settings.timing == format::Timing::kLean ? format::kLeanTiming : 0U) |
                         (g_settings.compress ? format::kCompress : 0U) |
                         (g_settings.heap && !own_allocator ? format::kHeapRecorded : 0U) |
                         (g_settings.waits ? format::kWaitsRecorded : 0U) | (first ? 0U : conditions_for_reports());
  if (!create_recording(
          {flags, own_allocator ? format::kOwnAllocator : 0U, {}, sys(SYS_getppid), g_settings.starts_paused})) {
    mark_run_unrecorded();
    return false;
  }
  module_id_at(getauxval(AT_ENTRY));  // so that a report names the program's file even if no stack leads into it
  say(format::LogLevel::kDebug, "recording in ", g_recording.place().path);
  if (page_size() == sizeof g_epoch) sys(SYS_madvise, &g_epoch, sizeof g_epoch, MADV_WIPEONFORK);
  return true;
}

void announce_phase(bool recording) {
  g_image.records_heap = recording && g_settings.heap;
  g_epoch.records_waits = recording && g_settings.waits && !system_calls_forbidden();
  start_new_epoch();  // first, or another thread would take the zero epoch for a fork
  store_release(g_image.phase, recording ? Phase::kRecording : Phase::kOff);
}

}  // namespace

void start_image() {
  // Before libc has started there is no environment to read.
  if (environ == nullptr || !atomic_replace(g_image.phase, Phase::kNew, Phase::kStarting)) return;
  const int saved_errno = errno;
  next();
  bypass_replaced_clocks();
  g_agent_module = add_own_module(&g_image);
  announce_phase(start_first_recording());
  errno = saved_errno;
}

RecordingMap start_forked_recording(long pid) {
  constexpr uint32_t kLastingNotes =
      format::kNoUnwinder | format::kOwnAllocator | format::kHeapGaveWay | format::kConfined | format::kPatchingRefused;
  format::Header& parent = header();
  constexpr uint32_t kOwnFlags = format::kFirstProcess | format::kTakesPauses | format::kCollectsForks;
  const Heritage heritage{(parent.flags & ~kOwnFlags) | format::kForked,
                          (parent.notes & kLastingNotes) | (g_suspensions.disabled == 0 ? 0U : format::kWasDisabled),
                          parent.calibration, g_image.pid, pause_switches()};
  const bool knows_modules = !g_process_records.lock.is_held();
  g_image.pid = pid;
  g_image.cpu_ns_at_start = 0;
  g_run.is_first_process = false;
  g_process_records = {};
  forget_free_records();
  forget_ended_threads();
  ContextTree::reset_process_count();
  EventLog::reset_process_allowance();
  ThreadHeap::reset_process();
  StackTree::reset_process();
  forget_paused_fibers();
  forget_releases();

  const RecordingMap parents_map = g_recording.map();
  const bool as_guest = system_calls_forbidden() || (g_recording.takes_guests() && is_confined());
  if (!as_guest) parents_map.disown();
  const bool is_wanted = g_settings.follow != Follow::kFirst;
  const bool recording =
      is_wanted && (as_guest ? g_recording.takes_guests() && record_as_guest(heritage) : create_recording(heritage));
  if (is_wanted && !recording) atomic_add(parent.lost_forks, 1);
  const bool keeps_ids = recording && knows_modules && copy_modules(parents_map);
  if (!keeps_ids) forget_modules();
  filters_after_fork(keeps_ids);
  g_rules.after_fork(keeps_ids);
  unhooking_after_fork(recording, keeps_ids);
  if (!recording) unmap_control_page();
  announce_phase(recording);
  return as_guest ? RecordingMap() : parents_map;
}

void stop_recording() { announce_phase(false); }

void prepare_unwinder() {
  static bool tried;
  if (load_relaxed(tried) || !is_recording() || system_calls_forbidden() || !atomic_replace(tried, false, true)) return;
  const int saved_errno = errno;
  const link_map* last_loaded = _r_debug.r_map;
  while (last_loaded->l_next != nullptr) last_loaded = last_loaded->l_next;
  if (load_libunwind()) {
    while ((last_loaded = last_loaded->l_next) != nullptr) add_own_module(last_loaded->l_ld);
    g_rules.invalidate();
    start_new_epoch();
  } else {
    add_note(format::kNoUnwinder);
  }
  errno = saved_errno;
}

}  // namespace hperf::agent
