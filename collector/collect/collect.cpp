#include "collector/collect/collect.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <map>

#include "agent/platform/clock.h"
#include "collector/collect/abandoned.h"
#include "collector/collect/write_reports.h"
#include "collector/report/report_writer.h"
#include "collector/support/folder.h"
#include "collector/support/log.h"
#include "collector/support/text.h"
#include "collector/support/units.h"
#include "collector/symbols/open_binaries.h"

namespace hperf::collect {
namespace {

namespace fs = std::filesystem;

fs::path reference_in(const fs::path& folder, capture::RecordingReader& file) {
  return folder / (capture::read_image_id(file) + format::kReferenceSuffix);
}

bool refers_to(const fs::path& reference, const capture::RecordingReader& file) {
  std::error_code error;
  if (!fs::is_regular_file(fs::symlink_status(reference, error))) return false;
  try {
    return fs::equivalent(capture::read_reference(reference, file.status().st_uid), file.path(), error);
  } catch (const InputError&) {
    return false;
  }
}

bool belongs_to_image(const std::string& name, const std::string& image_id) {
  return name.starts_with(image_id + '.') || name.starts_with(image_id + '-');
}

// As when the first process is a shell or a build, and the code of interest is in what it started.
bool run_has_other_images(const capture::Capture& capture, const fs::path& folder) {
  const std::vector<std::string> names = names_in(folder);
  return std::any_of(names.begin(), names.end(), [&](const std::string& name) {
    if (name.starts_with(capture.image_id + '.')) return false;
    if (name.ends_with(format::kRecordingSuffix) || name.ends_with(format::kReferenceSuffix)) return true;
    return report::has_report_suffix(name) && report::is_instrumented_report_of_run(folder / name, capture.run_id);
  });
}

// One line a cause: a machine without a PMU lacks many counters at once.
void announce_missing_counters(const Process& process, const Log& log) {
  std::map<std::string, std::vector<std::string>> names_by_cause;
  for (const Counter& counter : process.counters) {
    if (counter.reason.empty()) continue;
    const std::string cause = fmt::format("{}: {}", counter.available ? " in some threads" : "", counter.reason);
    names_by_cause[cause].push_back(counter.name);
  }
  for (const auto& [cause, names] : names_by_cause) {
    log.warn(fmt::format("cannot count {}{}", join(names, ", "), cause));
  }
}

void announce(const totals::NamedImage& image, const fs::path& folder, const Log& log) {
  const capture::Capture& capture = image.capture;
  if (!capture.has(format::kInstrumented) && !image.process.sampling && !run_has_other_images(capture, folder)) {
    log.warn(fmt::format("no instrumented function ran{}; to see calls, build with -finstrument-functions",
                         capture.has(format::kHeapRecorded) ? ", so the reports show only the heap" : ""));
  }
  announce_missing_counters(image.process, log);
  for (const std::string& note : image.process.notes) log.warn(note);
  log.info(fmt::format("reports written; read them with: {}  (or 'view' in place of 'report', for a page)",
                       hperf_command("report", folder)));
}

bool is_recording_of(const FirstProcess& first, const format::Header& header) {
  const uint64_t start_ns = header.first_anchor.monotonic_ns;
  return header.pid == first.pid && header.ending != format::Ending::kExec && start_ns >= first.launch_ns &&
         start_ns <= read_clock_ns(CLOCK_MONOTONIC);
}

capture::KnownEnding ending_of(int wait_status) {
  if (WIFSIGNALED(wait_status)) return {format::Ending::kSignal, WTERMSIG(wait_status)};
  return {format::Ending::kExit, WEXITSTATUS(wait_status)};
}

// By what the threads last read of their CPU clocks, since the process may have been killed.
bool was_busy(capture::RecordingReader& file) {
  uint64_t cpu_ns = 0;
  for (const format::Ref list : {file.header().threads, file.header().sums}) {
    file.walk<format::Thread>(list, [&](format::Ref, const format::Thread& thread) {
      const format::ThreadCpu& cpu = thread.cpu;
      cpu_ns +=
          capture::excess(cpu.latest.user_ns + cpu.latest.kernel_ns, cpu.at_start.user_ns + cpu.at_start.kernel_ns);
    });
  }
  file.forget_visits();
  return cpu_ns >= format::kBusyProcessNs;
}

bool deserves_reports(capture::RecordingReader& file) {
  const uint32_t flags = file.header().flags;
  return (flags & format::kOnlyIfInstrumented) == 0 || (flags & format::kInstrumented) != 0 ||
         ((flags & format::kOrIfBusy) != 0 && was_busy(file));
}

void write_image(capture::RecordingReader& file, const FinishOptions& options, bool is_guest, const Log& log) {
  const bool is_first = options.first && is_recording_of(*options.first, file.header());
  capture::Capture captured =
      capture::take_capture(file, {options.for_its_agent && !is_guest ? owner_of(file) : std::nullopt, false,
                                   is_first ? std::optional(ending_of(options.first->wait_status)) : std::nullopt});
  log.debug("recording read");
  const totals::NamedImage image(std::move(captured), log, options.binaries);
  log.debug("functions named");
  write_reports(image, options.folder, log);
  log.debug(count_of(int64_t(image.capture.threads.size()), "report") + " written");
  if (is_first || (options.announce && !is_guest)) announce(image, options.folder, log);
}

// The programs that it ran as another user are found through this recording, so it stays for as long as they may.
bool leads_to_running_programs(capture::RecordingReader& file, const FinishOptions& options) {
  const format::Header& header = file.header();
  if (header.later_user == 0) return false;
  const bool is_starting_one = header.ending == format::Ending::kExec && kill(pid_t(header.pid), 0) == 0;
  return finish_recordings_of_user(header.later_user, file.text(header.run_id), options) || is_starting_one;
}

// Returns whether the file is done with.
bool finish_images(capture::RecordingReader& file, const FinishOptions& options, const Log& log) {
  // A fork that has left its recording may not be quite gone.
  const bool in_use = !is_left_to_ancestor(file) && (file.locked_by_its_process() || owner_of(file));
  const std::vector<format::Ref> images = file.images();
  if (in_use && !options.for_its_agent && images.size() == 1) return false;
  bool done = !in_use || options.for_its_agent;
  for (const format::Ref image : images) {
    file.select_image(image);
    const format::Header& header = file.header();
    const bool has_ended = !in_use || (options.for_its_agent && image == 0) || header.ending == format::Ending::kExit ||
                           header.ending == format::Ending::kSignal;
    if (has_ended && header.is_finished == 0) {
      if (deserves_reports(file)) write_image(file, options, image != 0, log);
      file.store(&format::Header::is_finished, 1);
    }
    done &= !leads_to_running_programs(file, options) && has_ended;
  }
  return done;
}

}  // namespace

std::string hperf_command(const std::string& subcommand, const fs::path& argument) {
  std::error_code error;
  const fs::path self = fs::read_symlink("/proc/self/exe", error);
  const bool on_path = error || self == "/usr/bin/hperf" || self == "/usr/local/bin/hperf";
  return shell_join({on_path ? "hperf" : self.native(), subcommand, fs::absolute(argument, error).lexically_normal()});
}

fs::path run_folder_of(capture::RecordingReader& file) {
  fs::path recorded = file.text(file.header().folder);
  if (recorded.is_absolute() && refers_to(reference_in(recorded, file), file)) return recorded;
  return fs::absolute(file.path()).parent_path();
}

std::optional<capture::LiveProcess> owner_of(const capture::RecordingReader& file) {
  return capture::LiveProcess::find_owner(file.header().pid, file.path().filename());
}

bool finish_recording(capture::RecordingReader& file, const FinishOptions& options) {
  const Log log(file.header().log_level);
  std::signal(SIGXFSZ, SIG_IGN);  // so that a limit on file size is an error that we can explain
  const fs::path reference = reference_in(options.folder, file);
  const bool has_reference = refers_to(reference, file);
  try {
    if (!finish_images(file, options, log)) return true;
  } catch (const std::exception& error) {
    const bool out_of_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    log.warn(fmt::format("{}; the recording is kept, to be finished with: {}",
                         out_of_memory ? "out of memory" : error.what(),
                         hperf_command("collect", has_reference ? reference : file.path())));
    return false;
  }
  unlink(file.path().c_str());
  if (has_reference) unlink(reference.c_str());
  return true;
}

int collect_recording(const fs::path& recording, bool announce) {
  const bool is_reference = recording.native().ends_with(format::kReferenceSuffix);
  capture::RecordingReader file(is_reference ? capture::read_reference(recording, geteuid()) : recording);
  if (!file.take_turn()) return kExitDone;
  FinishOptions options{is_reference ? fs::absolute(recording).parent_path() : run_folder_of(file), announce};
  const format::Header header = file.header();
  if (!owner_of(file) && !file.locked_by_its_process()) {
    options.announce = true;  // no agent is left, so a person is asking
  } else if (header.ending != format::Ending::kNone) {
    options.for_its_agent = header.guests == 0 || owner_of(file);
  } else {
    throw InputError(fmt::format("the process of {0} is still running; for its reports so far, run: hperf snapshot {1}",
                                 recording.native(), header.pid));
  }
  std::optional<symbols::OpenBinaries> shared_with_forks;
  if ((header.flags & format::kCollectsForks) != 0) options.binaries = &shared_with_forks.emplace();
  const bool finished = finish_recording(file, options);
  if (finished && shared_with_forks) finish_brief_forks(options.folder, *shared_with_forks);
  constexpr uint32_t kEndsShortOfRoom = format::kFirstProcess | format::kDiskNearlyFull;
  if (finished && (header.flags & kEndsShortOfRoom) == kEndsShortOfRoom) finish_abandoned_recordings(options.folder);
  return finished ? kExitDone : kExitBadInput;
}

void retract(const fs::path& recording) {
  std::string image_id = recording.stem().stem();
  fs::path folder = fs::absolute(recording).parent_path();
  if (std::error_code error; fs::exists(recording, error)) {
    capture::RecordingReader file(recording);
    image_id = capture::read_image_id(file);
    folder = run_folder_of(file);
  }
  // Another image's id may start like this one's, so a file's name is not enough.
  for (const std::string& name : names_in(folder)) {
    if (!belongs_to_image(name, image_id) || !report::has_report_suffix(name)) continue;
    if (!report::is_report_of_image(folder / name, image_id)) continue;
    fs::remove(folder / name);
  }
}

}  // namespace hperf::collect
