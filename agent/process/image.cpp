#include "agent/process/image.h"

#include <link.h>
#include <sys/mman.h>

#include <cerrno>

#include "agent/base/log.h"
#include "agent/base/next.h"
#include "agent/calls/filter.h"
#include "agent/heap/thread_heap.h"
#include "agent/launch/collector.h"
#include "agent/process/run.h"
#include "agent/recording/modules.h"
#include "agent/recording/recording_clock.h"
#include "agent/unwind/libunwind_rules.h"

extern "C" void* __libc_stack_end;

namespace hperf {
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

Gate choose_gate() {
  if (g_settings.counter_count > 0 || !g_clock.uses_cycles()) return kGeneral;
  if (g_settings.cpu_time) return kWatched;
  return g_settings.fast_timing || g_settings.has_patterns || g_settings.max_depth < UINT32_MAX ? kSelective : kExact;
}

void describe_image(format::Header& to, std::string_view image_id) {
  Arena& arena = g_process_records.arena;
  to.layout_version = format::kLayoutVersion;
  to.log_level = g_settings.log_level;
  to.rank = g_run.rank;
  to.pid = g_image.pid;
  to.parent_pid = sys(SYS_getppid);
  to.run_id = arena.place_text(g_run.id.view());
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
}

bool create_recording(uint32_t flags, uint32_t notes, const format::Calibration& calibration) {
  g_image.pid = sys(SYS_getpid);
  const auto image_id = make_image_id(description.program.view());
  const bool usual = g_settings.budget.events <= format::kMaxProcessEvents;
  long result = make_run_folder();
  if (result == 0)
    result = g_recording.create(g_run.folder, image_id.view(), usual ? kUsualCapacity : RecordingFile::kMaxBytes);
  if (result == 0) {
    header().flags = flags;
    header().notes = notes;
    header().calibration = calibration;
    describe_image(header(), image_id.view());
    if ((header().notes & format::kOutOfRoom) == 0) {
      store_release(header().magic, format::kMagic);
      return true;
    }
    g_recording.remove();
    g_recording.leave();
    result = -ENOSPC;
  }
  warn("cannot record in ", g_run.folder, ": ", describe_error(result),
       "; the program runs unprofiled. HPERF_OUTPUT chooses another folder");
  return false;
}

bool start_first_recording() {
  find_program();
  const std::string_view command = read_command();
  const std::string_view invoked_as = last_part(command.empty() ? "" : command.data());
  description.program.assign(last_part(program_path().view()));
  join_run(description.program.view());
  const bool first = g_run.first_pid != 0;
  // Of a job's ranks, one speaks.
  configure_log(read_log_level(), g_run.rank <= 0 ? static_cast<long>(g_run.first_pid) : 0, g_run.log_stream);
  g_settings = read_settings();
  if (!first && !is_followed(g_settings, description.program.view()) && !is_followed(g_settings, invoked_as))
    return false;

  g_clock.start(g_settings.cycle_clock && cycle_clock_is_trusted());
  description.command = keep(command);
  description.include_patterns = keep(g_settings.include_patterns);
  description.exclude_patterns = keep(g_settings.exclude_patterns);
  find_collector();
  g_image.gate = choose_gate();
  g_image.sees_allocator = is_first_malloc();
  const bool own_allocator = g_settings.heap && !g_image.sees_allocator;
  const uint32_t flags = (first ? format::kFirstProcess : 0U) | (g_settings.fast_timing ? format::kFastTiming : 0U) |
                         (g_settings.heap && !own_allocator ? format::kHeapRecorded : 0U) |
                         (!first && g_settings.follow == Follow::kInstrumented ? format::kOnlyIfInstrumented : 0U);
  if (!create_recording(flags, own_allocator ? format::kOwnAllocator : 0U, {})) return false;
  say(format::LogLevel::kDebug, "recording in ", g_recording.path());
  if (page_size() == sizeof g_salt) sys(SYS_madvise, &g_salt, sizeof g_salt, MADV_WIPEONFORK);
  return true;
}

void announce_phase(bool recording) {
  g_image.records_heap = recording && g_settings.heap;
  change_salt();  // first, or another thread would take the zero salt for a fork
  store_release(g_image.phase, recording ? Phase::kRecording : Phase::kOff);
}

}  // namespace

void start_image() {
  // Before libc has started there is no environment to read.
  if (environ == nullptr || !atomic_replace(g_image.phase, Phase::kNew, Phase::kStarting)) return;
  const int saved_errno = errno;
  next();
  announce_phase(start_first_recording());
  errno = saved_errno;
}

void start_forked_recording() {
  const uint32_t flags = (header().flags & ~format::kFirstProcess) | format::kForked;
  const uint32_t notes = header().notes & (format::kNoUnwinder | format::kOwnAllocator);
  const format::Calibration calibration = header().calibration;
  g_run.first_pid = 0;
  g_recording.leave();
  g_process_records = {};
  forget_modules();
  forget_filter_ids();
  g_rules.after_fork();
  CallTree::reset_process_count();
  Timeline::reset_process_allowance();
  ThreadHeap::reset_process();
  announce_phase(!is_sealed() && create_recording(flags, notes, calibration));
}

void stop_recording() { announce_phase(false); }

void prepare_unwinder() {
  static bool tried;
  if (load_relaxed(tried) || !is_recording() || is_sealed() || !atomic_replace(tried, false, true)) return;
  const int saved_errno = errno;
  if (load_libunwind()) {
    g_rules.invalidate();
    change_salt();
  } else {
    add_note(format::kNoUnwinder);
  }
  errno = saved_errno;
}

}  // namespace hperf
