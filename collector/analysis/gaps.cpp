#include "collector/analysis/gaps.h"

#include <algorithm>
#include <map>

#include "collector/analysis/overview.h"
#include "collector/support/units.h"

namespace hperf::analysis {
namespace {

struct Loss {
  const char* words;
  std::optional<Source> source;
};

// Reports tell of losses only in their notes, which totals/notes.cpp words.
constexpr Loss kLosses[] = {
    {"heap operation", Source::kHeap},
    {"could not be recorded"},
    {"incomplete"},
    {"recording stopped"},
    {"while dlmopen was loading"},
    {"allocation stacks", Source::kHeap},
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

void add_losses(const Profile& profile, std::vector<Gap>& gaps) {
  for (const std::string& note : process_notes(profile)) {
    std::string_view matched;
    for (const Loss& loss : kLosses) {
      if (matched.empty() ? note.find(loss.words) == std::string::npos : matched != loss.words) continue;
      gaps.push_back({note, "", loss.source});
      matched = loss.words;
    }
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
  add_losses(profile, gaps);
  add_missing_parts(profile, gaps);
  return gaps;
}

}  // namespace hperf::analysis
