#include "collector/top/top.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <thread>
#include <utility>

#include "collector/analysis/selection.h"
#include "collector/exports/json_output.h"
#include "collector/input/load.h"
#include "collector/live/watcher.h"
#include "collector/support/log.h"
#include "collector/support/output_file.h"
#include "collector/text/terminal.h"
#include "collector/top/screen.h"
#include "collector/top/view.h"

namespace hperf::top {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr double kMostShareOfACore = 0.04;
constexpr size_t kPrintedLines = 24;

class Intervals {
 public:
  explicit Intervals(const TopOptions& options) : options_(options), watcher_(options.pid), last_(watcher_.read()) {
    due_ = Clock::now() + length(0);
  }

  bool has_more() const { return options_.count == 0 || taken_ < options_.count; }
  Clock::time_point due() const { return due_; }
  bool is_paused() const { return last_.paused; }

  Profile take() {
    const std::clock_t began = std::clock();
    const live::LiveReading earlier = std::exchange(last_, watcher_.read());
    Profile profile = input::load_reading(last_.threads, {.thread_trees = true}, &earlier.threads, true);
    const Clock::duration next = length(double(std::clock() - began) / CLOCKS_PER_SEC);
    due_ = due_ + next > Clock::now() ? due_ + next : Clock::now() + next;
    ++taken_;
    return profile;
  }

 private:
  Clock::duration length(double cpu_seconds) const {
    const Seconds seconds(options_.interval_seconds.value_or(std::max(1.0, cpu_seconds / kMostShareOfACore)));
    return std::chrono::duration_cast<Clock::duration>(seconds);
  }

  const TopOptions& options_;
  live::Watcher watcher_;
  live::LiveReading last_;
  Clock::time_point due_;
  int taken_ = 0;
};

// Line ends in JSON are never within a text, and only indentation follows them.
std::string on_one_line(const std::string& json) {
  std::string line;
  for (size_t at = 0; at < json.size(); at = json.find_first_not_of(" \n", json.find('\n', at)))
    line.append(json, at, json.find('\n', at) - at);
  return line + '\n';
}

void print_intervals(Intervals& intervals, bool json) {
  View view;
  while (intervals.has_more()) {
    std::this_thread::sleep_until(intervals.due());
    Profile profile = intervals.take();
    if (json) {
      write_file("-", on_one_line(exports::summary_json(profile, analysis::select_functions(profile, {}), nullptr)));
      continue;
    }
    view.show(std::move(profile), intervals.is_paused());
    std::string text;
    for (const Line& line : view.report(text::Terminal::for_stdout().width(), kPrintedLines)) text += line.text + '\n';
    write_file("-", text + '\n');
  }
}

void show_intervals(Intervals& intervals) {
  Screen screen;
  View view;
  for (bool stays = true; stays;) {
    screen.draw(view.screen(screen.width(), screen.height()));
    if (const std::optional<Key> key = screen.wait_for_key(intervals.due())) {
      stays = view.press(*key);
    } else if ((stays = intervals.has_more())) {
      Profile profile = intervals.take();
      view.show(std::move(profile), intervals.is_paused());
    }
  }
}

}  // namespace

void run_top(const TopOptions& options) {
  Intervals intervals(options);
  try {
    const bool is_interactive = !options.json && isatty(STDIN_FILENO) == 1 && isatty(STDOUT_FILENO) == 1;
    is_interactive ? show_intervals(intervals) : print_intervals(intervals, options.json);
  } catch (const live::ProcessGone& gone) {
    print_notice(gone.what());
  }
}

}  // namespace hperf::top
