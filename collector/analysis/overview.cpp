#include "collector/analysis/overview.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "collector/analysis/overhead.h"
#include "collector/analysis/ranks.h"
#include "collector/model/cpu.h"
#include "collector/support/units.h"
#include "collector/symbols/shown_name.h"

namespace hperf::analysis {

std::string describe_ending(const ProcessEnding& ending) {
  switch (ending.kind) {
    case EndingKind::kUnknown: break;
    case EndingKind::kExit: return ending.status ? fmt::format("exited with status {}", *ending.status) : "exited";
    case EndingKind::kSignal:
      return "was ended by " + (ending.signal.empty() ? "a signal" : ending.signal) +
             (ending.thread_id ? fmt::format(" in thread {}", *ending.thread_id) : "");
    case EndingKind::kExec: return "started another program in its place";
    case EndingKind::kKilled: return "was killed without warning, as by SIGKILL";
    case EndingKind::kRunning: return "was still running";
  }
  return "";
}

bool ended_abruptly(const ProcessEnding& ending) {
  return ending.kind == EndingKind::kSignal || ending.kind == EndingKind::kKilled ||
         ending.kind == EndingKind::kRunning;
}

bool was_cut_short(const Profile& profile) {
  return std::any_of(profile.processes.begin(), profile.processes.end(),
                     [](const Process& process) { return ended_abruptly(process.ending); });
}

std::string process_title(const Process& process) {
  const std::string program = process.program.empty() ? "process" : symbols::short_location(process.program, 0);
  if (process.rank) return fmt::format("rank {} on {}", *process.rank, process.host);
  return process.pid ? fmt::format("{} {}", program, *process.pid) : program;
}

std::string thread_title(const Profile& profile, const Thread& thread) {
  const std::string title = fmt::format("{} {}", thread.name.empty() ? "thread" : thread.name, thread.id);
  const Process& process = profile.processes[thread.process];
  return profile.processes.size() == 1 || (thread.main && !process.rank) ? title
                                                                         : title + " of " + process_title(process);
}

int64_t process_count(const Profile& profile) {
  std::set<std::tuple<std::string, std::optional<int64_t>, std::optional<int64_t>>> replaced;
  for (const Process& process : profile.processes) {
    if (process.ending.kind != EndingKind::kExec) replaced.emplace(process.host, process.pid, process.rank);
  }
  return std::count_if(profile.processes.begin(), profile.processes.end(), [&](const Process& process) {
    return process.ending.kind != EndingKind::kExec || replaced.emplace(process.host, process.pid, process.rank).second;
  });
}

std::vector<std::string> process_notes(const Profile& profile) {
  std::vector<std::string> notes;
  std::set<std::string> seen;
  for (const Process& process : profile.processes) {
    for (const std::string& note : process.notes) {
      if (seen.insert(note).second) notes.push_back(note);
    }
  }
  return notes;
}

std::vector<std::string> remarks(const Profile& profile) {
  std::vector<std::string> sentences;
  std::set<std::string> said;
  const auto say = [&](const std::string& sentence) {
    if (said.insert(sentence).second) sentences.push_back(sentence);
  };

  if (const std::string missing = missing_ranks(profile); !missing.empty())
    say("There are no reports of " + missing + ", so no figure is that of the whole job.");
  const auto instrumented = [](const Process& process) { return process.instrumented; };
  if (std::ranges::none_of(profile.processes, instrumented) && !is_sampled(profile)) {
    say("No instrumented function ran, so there are no calls or times. Rebuild with -finstrument-functions -g.");
  }
  if (const std::optional<SampleTotals> samples = cpu_totals(profile).samples; samples && samples->cut != 0) {
    say(fmt::format(
        "The stacks of {} in {} could not be followed to their start; they lie under [outer frames not kept].",
        count_of(samples->cut, "sample"), format_count(samples->count)));
  }
  if (const std::optional<OverheadAdvice> advice = overhead_advice(profile)) say(advice->note);
  for (const Counter& counter : profile.counters) {
    if (counter.available) {
      if (counter.multiplexed)
        say("The counter " + counter.name +
            " was multiplexed: it shared the hardware with others, so its values are not exact.");
      continue;
    }
    std::vector<std::string> alike;
    for (const Counter& other : profile.counters) {
      if (!other.available && other.reason == counter.reason) alike.push_back(other.name);
    }
    say(fmt::format("Not counted: {}: {}", fmt::join(alike, ", "), counter.reason));
  }
  for (const std::string& note : process_notes(profile)) say(note);
  return sentences;
}

}  // namespace hperf::analysis
