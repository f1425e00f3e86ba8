#include "collector/analysis/gaps.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "collector/analysis/overview.h"
#include "collector/support/units.h"

namespace hperf::analysis {
namespace {

struct Loss {
  const char* words;
  std::optional<Source> source;
  Extent extent = Extent::kEverything;
};

// Reports tell of losses only in their notes, which totals/notes.cpp words.
constexpr Loss kLosses[] = {
    {"heap operation", Source::kHeap},
    {"could not be recorded"},
    {"incomplete"},
    {"recording stopped"},
    {"while dlmopen was loading"},
    {"allocation stacks", Source::kHeap, Extent::kFunctions},
    {"[paths not kept]", Source::kHeap, Extent::kSumsWithCallees},
    {"stacks of samples and waits", Source::kSamples, Extent::kFunctions},
    {"stacks of samples and waits", Source::kWaits, Extent::kFunctions},
    {"threads were not sampled", Source::kSamples},
    {"samples and waits", Source::kSamples},
    {"samples and waits", Source::kWaits},
};

void add_endings(const Profile& profile, std::vector<Gap>& gaps) {
  std::map<std::string, std::vector<const Process*>> by_signal;
  for (const Process& process : profile.processes) {
    if (process.ending.kind == EndingKind::kKilled) by_signal["SIGKILL"].push_back(&process);
    if (process.ending.kind == EndingKind::kSignal) by_signal[process.ending.signal].push_back(&process);
  }
  for (const auto& [signal, ended] : by_signal) {
    ProcessEnding ending = ended[0]->ending;
    ending.thread_id.reset();
    const std::string others = ended.size() > 1 ? ", like " + count_of(std::ssize(ended) - 1, "other process") : "";
    gaps.push_back({process_title(*ended[0]) + " " + describe_ending(ending) + others, signal});
  }
}

// Whatever the first process goes on to is recorded, if it can be.
void add_lost_successors(const Profile& profile, std::vector<Gap>& gaps) {
  std::map<std::tuple<std::string, std::optional<int64_t>, int64_t>, const Process*> last_images;
  for (const Process& process : profile.processes) {
    const Process*& last = last_images[{process.host, process.pid, process.run_start_ns}];
    if (last == nullptr || process.start_ns > last->start_ns) last = &process;
  }
  for (const auto& [key, last] : last_images) {
    if (last->first && last->ending.kind == EndingKind::kExec)
      gaps.push_back({process_title(*last) + " started a program in its place that was not recorded"});
  }
}

void add_losses(const Profile& profile, std::vector<Gap>& gaps) {
  for (const std::string& note : process_notes(profile)) {
    std::string_view matched;
    for (const Loss& loss : kLosses) {
      if (matched.empty() ? note.find(loss.words) == std::string::npos : matched != loss.words) continue;
      gaps.push_back({note, "", loss.source, loss.extent});
      matched = loss.words;
    }
    if (note.starts_with("recording was paused") && profile.tree.nodes.empty())
      gaps.push_back({"recording was paused, and saw nothing of the program"});
  }
}

void add_missing_parts(const Profile& profile, std::vector<Gap>& gaps) {
  std::vector<int64_t> read(profile.processes.size());
  int64_t unread = 0, dropped = 0;
  for (const Thread& thread : profile.threads) {
    ++read[thread.process];
    // Only another writer's totals come from its events.
    if (!profile.processes[thread.process].pid) dropped += thread.dropped_events;
  }
  for (size_t at = 0; at < read.size(); ++at)
    unread += std::clamp<int64_t>(profile.processes[at].threads - read[at], 0, INT32_MAX);
  if (unread > 0 && !profile.chosen_threads)
    gaps.push_back({"the reports of " + count_of(unread, "thread") + " are missing"});
  if (dropped > 0) gaps.push_back({"the files' writer dropped " + count_of(dropped, "event")});

  const auto add_partial = [&](Source source, const char* what, auto has_it) {
    const auto lacking = std::ranges::find_if_not(profile.processes, has_it);
    if (lacking != profile.processes.end() && std::ranges::any_of(profile.processes, has_it))
      gaps.push_back({process_title(*lacking) + " did not record " + what, "", source});
  };
  add_partial(Source::kHeap, "the heap", [](const Process& process) { return process.heap.has_value(); });
  add_partial(Source::kSamples, "samples", [](const Process& process) { return process.sampling.has_value(); });
  add_partial(Source::kWaits, "waits", [](const Process& process) { return process.records_waits; });
}

}  // namespace

std::vector<Gap> find_gaps(const Profile& profile) {
  std::vector<Gap> gaps;
  add_endings(profile, gaps);
  if (!profile.chosen_threads && !profile.chosen_processes) add_lost_successors(profile, gaps);
  add_losses(profile, gaps);
  add_missing_parts(profile, gaps);
  return gaps;
}

}  // namespace hperf::analysis
