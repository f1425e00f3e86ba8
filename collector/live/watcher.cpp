#include "collector/live/watcher.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "collector/capture/running_image.h"
#include "collector/symbols/open_binaries.h"
#include "collector/totals/profile_thread.h"

namespace hperf::live {
namespace {

constexpr int64_t kSecondNs = 1'000'000'000;
// Between two programs, a process has no recording for a moment.
constexpr int kTriesAcrossExec = 40;
constexpr std::chrono::milliseconds kWaitForExec(50);

// Its exit handlers are done, and it has no block left that another thread could free.
bool cannot_change(const capture::Capture& capture, const capture::CapturedThread& thread) {
  const auto has_live_blocks = [](const capture::CapturedSite& site) {
    return site.costs.leaks != 0 || site.mapped.live_bytes != 0;
  };
  return thread.record.end != 0 && thread.record.folded_threads == 0 && &thread != capture.threads.data() &&
         capture.time.ns(double(capture::excess(capture.end, thread.end))) > kSecondNs &&
         std::ranges::none_of(thread.sites, has_live_blocks);
}

}  // namespace

Watcher::Watcher(uint32_t pid, bool only_growing)
    : pid_(pid), only_growing_(only_growing), birth_(capture::birth_of_process(pid)) {}

bool Watcher::is_gone() const { return !birth_ || capture::birth_of_process(pid_) != birth_; }

void Watcher::throw_gone() const { throw ProcessGone(fmt::format("process {} has ended", pid_)); }

LiveReading Watcher::read() {
  if (image_id_.empty()) return read_once();
  for (int attempt = 1;; ++attempt) {
    if (is_gone()) throw_gone();
    try {
      return read_once();
    } catch (const ProcessGone&) {
      throw;
    } catch (const InputError&) {
      if (attempt == kTriesAcrossExec) throw;
    }
    std::this_thread::sleep_for(kWaitForExec);
  }
}

// With one rate of the clock, the same ticks give the same nanoseconds in each reading.
void Watcher::keep_time_base(capture::TimeBase& time, int64_t age_ns) {
  if (!time_ && age_ns > kSecondNs) time_ = time;
  time = time_.value_or(time);
}

LiveReading Watcher::read_once() {
  capture::RunningImage running(pid_);
  const format::Ending ending = running.file.header().ending;
  if (ending == format::Ending::kExit || ending == format::Ending::kSignal) throw_gone();
  if (std::string id = capture::read_image_id(running.file); id != image_id_) {
    image_id_ = std::move(id);
    binaries_ = std::make_shared<symbols::OpenBinaries>();
    time_.reset();
    unchanging_.clear();
  }

  // A capture starts again if threads are folded meanwhile, and those of an earlier attempt are then in the sums.
  std::vector<decltype(unchanging_)::iterator> skipped;
  const auto skips = [&](const format::Thread& thread) {
    const auto known = unchanging_.find({thread.tid, thread.start});
    if (known != unchanging_.end()) skipped.push_back(known);
    return known != unchanging_.end();
  };
  capture::Capture captured = capture::take_capture(
      running.file, {.process = running.process, .snapshot = true, .timelines = false, .skips = skips, .starts = [&] {
                       skipped.clear();
                     }});
  keep_time_base(captured.time, captured.time.ns(double(capture::excess(captured.end, captured.header.start))));
  for (capture::CapturedThread& thread : captured.threads) {
    if (only_growing_ && thread.open_wait && thread.open_wait->record.stack == 0) thread.open_wait.reset();
  }
  const totals::NamedImage image(std::move(captured), Log(format::LogLevel::kOff), binaries_.get());

  LiveReading reading{.paused = image.capture.header.pause_switches % 2 != 0};
  decltype(unchanging_) unchanging;
  for (size_t which = 0; which < image.capture.threads.size(); ++which) {
    const capture::CapturedThread& thread = image.capture.threads[which];
    auto part = std::make_shared<ThreadProfile>(totals::profile_thread(image, which));
    part->play_timeline = nullptr;
    part->process.threads = 0;
    if (cannot_change(image.capture, thread)) unchanging.try_emplace({thread.record.tid, thread.record.start}, part);
    reading.threads.push_back(std::move(part));
  }
  for (const auto known : skipped) {
    reading.threads.push_back(known->second);
    unchanging.insert(*known);
  }
  unchanging_ = std::move(unchanging);
  return reading;
}

}  // namespace hperf::live
