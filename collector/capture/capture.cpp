#include "collector/capture/capture.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <thread>
#include <unordered_map>

#include "agent/platform/clock.h"
#include "collector/capture/capture_thread.h"
#include "collector/capture/lock_holders.h"

namespace hperf::capture {
namespace {

constexpr size_t kMaxCommandBytes = size_t{8} * 1024 * 1024;
constexpr size_t kMaxImageIdBytes = 220;
// Anchors closer than this give a poor rate.
constexpr uint64_t kShortSpanNs = 100'000'000;

// Whether our clocks are the recording's. No two boots, hosts or time namespaces share the offset of the wall clock.
bool shares_our_clocks(const format::Header& header) {
  const double offset = double(read_clock_ns(CLOCK_REALTIME)) - double(read_clock_ns(CLOCK_MONOTONIC));
  return (header.clock == format::Clock::kMonotonic || header.clock == kCycleClock) &&
         std::abs(offset - double(header.wall_offset_ns)) < 0.1e9;
}

const format::Anchor& latest_anchor(const format::Header& header) { return header.anchors[header.anchor_count % 2]; }

// A process that runs, or was killed, has left no anchor at its end.
TimeBase time_base_of(const format::Header& header, bool running) {
  format::Anchor last = latest_anchor(header);
  const bool short_span = excess(last.monotonic_ns, header.first_anchor.monotonic_ns) < kShortSpanNs;
  if (header.clock == kCycleClock && header.ending == format::Ending::kNone && (running || short_span) &&
      shares_our_clocks(header)) {
    last = take_cycle_anchor();
  }
  return {header.first_anchor, last, header.wall_offset_ns};
}

void copy_texts(RecordingReader& file, Capture& copy) {
  const format::Header& header = copy.header;
  copy.image_id = read_image_id(file);
  copy.run_id = file.text(header.run_id);
  copy.program = file.text(header.program);
  copy.command = file.text(header.command, kMaxCommandBytes);
  copy.host = file.text(header.host);
  copy.include_patterns = file.text(header.include_patterns);
  copy.exclude_patterns = file.text(header.exclude_patterns);
}

void copy_ticks(RecordingReader& file, Capture& copy) {
  file.walk<format::TickTotals>(file.header().ticks, [&](format::Ref, const format::TickTotals& totals) {
    if (totals.count != 0) copy.ticks.push_back({file.text(totals.tag), totals});
  });
  std::reverse(copy.ticks.begin(), copy.ticks.end());
}

void copy_curve(RecordingReader& file, Capture& copy) {
  for (const format::Ref ref : copy.header.heap.curve) {
    format::CurveRow row;
    if (!file.read(ref, row)) continue;
    std::copy_if(std::begin(row.points), std::end(row.points), std::back_inserter(copy.curve),
                 [](const format::CurvePoint& point) { return point.time != 0; });
  }
  std::stable_sort(copy.curve.begin(), copy.curve.end(), [](const auto& a, const auto& b) { return a.time < b.time; });
}

void add_what_proc_knows(const LiveProcess& process, const format::Header& header, CapturedThread& thread) {
  if (thread.open_wait && thread.open_wait->record.descriptor >= 0)
    thread.open_wait->file = process.name_of_descriptor(thread.open_wait->record.descriptor);
  const std::optional<format::ThreadTimes> times = process.thread_times(thread.record.tid);
  if (!times) return;
  thread.cpu_ns = times->user_ns + times->kernel_ns;
  format::ThreadCpu& cpu = thread.record.cpu;
  // The thread that ends the process has read its own, before it started us.
  if (header.layout_version == 1 || (header.ending != format::Ending::kNone && header.ending_tid == thread.record.tid))
    return;
  const uint64_t running_ns = std::max(*thread.cpu_ns, cpu.latest.user_ns + cpu.latest.kernel_ns);
  const uint64_t kernel_ns = std::min(running_ns, std::max(times->kernel_ns, cpu.latest.kernel_ns));
  cpu.latest = {running_ns - kernel_ns, kernel_ns, times->preempted_ns};
  cpu.latest_at = thread.end;
  thread.has_live_times = true;
}

// Threads are read one after another. Only those that have not moved since then were all blocked at one moment.
void keep_lasting_waits(RecordingReader& file, Capture& copy) {
  for (CapturedThread& thread : copy.threads) {
    format::Thread now;
    if (thread.open_wait && file.read(thread.ref, now) && now.waiting.open.start != thread.open_wait->record.start)
      thread.open_wait->record.is_endless = 0;
  }
}

void copy_threads(RecordingReader& file, Capture& copy, const CaptureOptions& options) {
  const auto clock = [&] { return options.snapshot ? read_clock(copy.header.clock) : 0; };
  ThreadCopier copier(file, copy, clock, options.timelines);
  uint32_t fold_round = 0;
  file.walk<format::Thread>(copy.header.sums, [&](format::Ref ref, const format::Thread& sum) {
    fold_round = sum.fold_round;
    copy.threads.push_back(copier.copy(ref));
  });
  file.walk<format::Thread>(copy.header.threads, [&](format::Ref ref, const format::Thread& record) {
    if (record.fold_round != 0 && record.fold_round <= fold_round) return;
    if (record.end != 0 && options.skips && options.skips(record)) return;
    CapturedThread& thread = copy.threads.emplace_back(copier.copy(ref));
    if (thread.record.end != 0) return;
    thread.end = std::max(thread.end, clock());
    if (!options.process) return;
    add_what_proc_knows(*options.process, copy.header, thread);
    thread.name = options.process->thread_name(thread.record.tid).value_or(thread.name);
  });
  std::reverse(copy.threads.begin(), copy.threads.end());
  if (!copy.threads.empty()) return;
  CapturedThread& main = copy.threads.emplace_back();
  main.record.tid = copy.header.pid;
  main.start = main.end = copy.header.start;
  main.name = copy.program.substr(copy.program.rfind('/') + 1, sizeof main.record.name - 1);
  if (options.process) main.name = options.process->thread_name(main.record.tid).value_or(main.name);
}

// See format::SitePoint.
void copy_site_points(RecordingReader& file, Capture& copy) {
  std::unordered_map<format::Ref, std::vector<std::pair<format::SitePoint, format::Ref>>> seen;  // with their threads
  for (const CapturedThread& thread : copy.threads) {
    file.walk<format::SitePoint>(thread.record.site_points, [&](format::Ref, const format::SitePoint& point) {
      if (point.end >= point.start) seen[point.site].emplace_back(point, thread.ref);
    });
  }
  for (CapturedThread& thread : copy.threads) {
    for (CapturedSite& site : thread.sites) {
      const auto points = seen.find(site.ref);
      if (points == seen.end()) continue;
      std::ranges::sort(points->second, {}, [](const auto& entry) { return entry.first.end; });
      format::Ticks first_own = UINT64_MAX;
      for (const auto& [point, maker] : points->second) {
        if (maker == thread.ref) first_own = std::min(first_own, point.start);
      }
      for (const auto& [point, maker] : points->second) {
        if (point.end >= first_own) site.points.push_back(point);
      }
    }
  }
}

// See Header::removals. It leaves the header as it is afterwards, with the modules that were loaded meanwhile.
Capture copy_between_removals(RecordingReader& file, const CaptureOptions& options) {
  constexpr int kMostAttempts = 1000;
  const bool is_live = options.snapshot || options.process;
  for (int attempt = 1;; ++attempt) {
    if (is_live) file.store(&format::Header::reader, uint32_t(read_ticks()) | 1);
    if (options.starts) options.starts();
    Capture copy;
    file.reread_header();
    copy.header = file.header();
    copy.snapshot = options.snapshot;
    copy_texts(file, copy);
    copy_curve(file, copy);
    copy_threads(file, copy, options);
    keep_lasting_waits(file, copy);
    if (options.timelines) copy_site_points(file, copy);
    file.reread_header();
    // At the process's end, a thread may have been stopped for good in the middle of a removal.
    const bool may_go_on = options.snapshot && copy.header.removals % 2 != 0;
    if (file.header().removals == copy.header.removals && !may_go_on) {
      if (is_live) file.store(&format::Header::reader, 0);
      return copy;
    }
    if (attempt == kMostAttempts) throw InputError("cannot read " + file.path().native() + ": it keeps changing");
    file.forget_visits();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

// A thread that has not run a hook since a pause does not know which of its calls are still open.
void follow_pauses(const format::Header& header, CapturedThread& thread) {
  const uint32_t switches = header.pause_switches;
  const auto switched_at = [&](uint32_t count) { return header.switched_at[count % format::kPauseSwitchesKept]; };
  thread.recording_since = switches < 2 ? 0 : switched_at(switches & ~1U);
  thread.recording_until = switches % 2 == 0 ? thread.end : std::min(thread.end, switched_at(switches));
  if (thread.record.pause_switches_seen == switches || thread.record.end != 0) return;
  for (OpenCall& call : thread.open)
    call.seen_at = std::max<format::Ticks>(1, format::first_pause_after(header, thread.record.pause_switches_seen));
}

void settle_ends(Capture& copy) {
  const format::Header& header = copy.header;
  copy.end = std::max({header.start, header.ending == format::Ending::kNone ? latest_anchor(header).ticks : header.end,
                       header.heap.peak_time, copy.curve.empty() ? 0 : copy.curve.back().time});
  for (const CapturedThread& thread : copy.threads) copy.end = std::max(copy.end, thread.end);
  // In a snapshot each thread ends when it was read.
  for (CapturedThread& thread : copy.threads) {
    if (thread.record.end == 0 && !copy.snapshot) thread.end = copy.end;
    follow_pauses(header, thread);
  }
}

}  // namespace

format::Ticks read_clock(format::Clock clock) {
  return clock == format::Clock::kMonotonic ? read_clock_ns(CLOCK_MONOTONIC) : read_ticks();
}

std::string read_image_id(RecordingReader& file) {
  std::string id = file.text(file.header().image_id);
  if (id.empty() || id.size() > kMaxImageIdBytes || id.find_first_of(std::string_view("/\0", 2)) != std::string::npos) {
    throw InputError("cannot read " + file.path().native() + ": its header is damaged");
  }
  return id;
}

std::vector<symbols::LoadedModule> read_modules(RecordingReader& file) {
  std::vector<symbols::LoadedModule> modules;
  file.walk<format::Module>(file.header().modules, [&](format::Ref, const format::Module& module) {
    const size_t build_id_size = std::min<size_t>(module.build_id_size, sizeof module.build_id);
    modules.push_back({module.id, file.text(module.path), module.is_program != 0, module.bias, module.start,
                       module.inode, module.file_size, module.modified_ns,
                       std::string(reinterpret_cast<const char*>(module.build_id), build_id_size)});
  });
  return modules;
}

symbols::LoadedModule read_module(RecordingReader& file, uint32_t id) {
  for (symbols::LoadedModule& module : read_modules(file)) {
    if (module.id == id) return std::move(module);
  }
  throw InputError(file.path().native() + " has no module " + std::to_string(id));
}

Capture take_capture(RecordingReader& file, const CaptureOptions& options) {
  Capture copy = copy_between_removals(file, options);
  copy.modules = read_modules(file);
  copy_ticks(file, copy);
  file.walk<format::UnhookedFunction>(file.header().unhooked_functions,
                                      [&](format::Ref, const format::UnhookedFunction& function) {
                                        copy.unhooked.push_back(copy.entries.add(function.address));
                                      });
  file.walk<format::CallPlace>(file.header().call_places, [&](format::Ref, const format::CallPlace& place) {
    if (const uint32_t callee = copy.entries.find(place.function); callee != kNoIndex)
      copy.call_places.push_back({callee, copy.returns.add(place.return_address), place.is_inlined != 0});
  });
  find_lock_holders(copy);
  file.release_pages();

  format::Header& header = copy.header;
  header.flags |= file.header().flags & format::kInstrumented;
  header.calibration = file.header().calibration;
  copy.time = time_base_of(header, options.snapshot);
  if (header.ending == format::Ending::kNone && options.ending) {
    header.ending = options.ending->ending;
    header.ending_code = options.ending->code;
    header.ending_tid = 0;
    header.end = read_clock(header.clock);
  }
  settle_ends(copy);
  if (options.process) copy.proc_folder = options.process->folder();
  copy.damaged = file.damaged();
  return copy;
}

}  // namespace hperf::capture
