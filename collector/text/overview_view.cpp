#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "collector/analysis/overhead.h"
#include "collector/analysis/overview.h"
#include "collector/analysis/ranks.h"
#include "collector/analysis/waits.h"
#include "collector/model/cpu.h"
#include "collector/support/text.h"
#include "collector/support/units.h"
#include "collector/text/views.h"
#include "collector/text/wording.h"

namespace hperf::text {
namespace {

constexpr size_t kMostEndings = 4;
constexpr size_t kMostStacks = 6;
constexpr size_t kLongestCommand = 200;

void field(const char* name, const std::string& text, Terminal& out, Style style = Style::kPlain) {
  out.paragraph(text, style, fmt::format("{:10}", name));
}

bool went_wrong(const ProcessEnding& ending) {
  return ending.kind == EndingKind::kSignal || ending.kind == EndingKind::kKilled || ending.status.value_or(0) != 0;
}

void print_endings(const Profile& profile, Terminal& out) {
  const Process& first = first_process(profile);
  if (!first.command.empty())
    field("Command", shorten(printable(shell_join(first.command)), kLongestCommand), out, Style::kStrong);
  if (first.skipped_ns)
    field("Since", "a snapshot after " + duration(*first.skipped_ns) + "; all that follows counts from there", out);
  const std::string ending = analysis::describe_ending(first.ending);
  const auto ended_alike = [&](const Process& process) { return analysis::describe_ending(process.ending) == ending; };
  const bool as_one_job =
      profile.ranks.size() > 1 && std::all_of(profile.processes.begin(), profile.processes.end(), ended_alike);
  const std::string length = duration(as_one_job ? profile.end_ns - profile.start_ns : first.end_ns - first.start_ns);
  const std::string who = as_one_job                     ? "every rank "
                          : profile.processes.size() > 1 ? analysis::process_title(first) + " "
                                                         : "";
  if (!ending.empty())
    field(profile.snapshot ? "Snapshot" : "Ending", who + ending + " after " + length, out,
          went_wrong(first.ending) ? Style::kBad : Style::kPlain);
  if (as_one_job) return;
  size_t others = 0;
  for (const Process& process : profile.processes) {
    if (&process == &first || !went_wrong(process.ending) || ++others > kMostEndings) continue;
    field("", analysis::process_title(process) + " " + analysis::describe_ending(process.ending), out, Style::kBad);
  }
  if (others > kMostEndings)
    field("", "and " + count_of(static_cast<int64_t>(others - kMostEndings), "more process") + " that failed", out,
          Style::kBad);
}

// Threads that stood at the same place share a line. The one that brought its process down comes first.
void print_open_calls(const Profile& profile, Terminal& out) {
  std::vector<std::vector<const Thread*>> groups;
  std::map<std::vector<Index>, size_t> positions;
  for (const Thread& thread : profile.threads) {
    const ProcessEnding& ending = profile.processes[thread.process].ending;
    if (thread.open.empty() || !analysis::ended_abruptly(ending)) continue;
    const size_t position =
        ending.thread_id == thread.id ? groups.size() : positions.try_emplace(thread.open, groups.size()).first->second;
    if (position == groups.size()) groups.emplace_back();
    groups[position].push_back(&thread);
  }
  std::stable_partition(groups.begin(), groups.end(), [&](const std::vector<const Thread*>& group) {
    return profile.processes[group[0]->process].ending.thread_id == group[0]->id;
  });
  for (size_t at = 0; at < std::min(groups.size(), kMostStacks); ++at) {
    const auto others = static_cast<int64_t>(groups[at].size()) - 1;
    field(at == 0 ? "Open" : "",
          fmt::format("{}{}: {}", analysis::thread_title(profile, *groups[at][0]),
                      others == 0 ? "" : " and " + count_of(others, "other"), open_path(profile, *groups[at][0])),
          out);
  }
  if (groups.size() > kMostStacks) field("", "--threads shows the other threads", out, Style::kFaint);
}

std::string count_threads(const Profile& profile) {
  std::string where = count_of(thread_count(profile), "thread");
  if (analysis::process_count(profile) > std::max<int64_t>(1, static_cast<int64_t>(profile.ranks.size())))
    where += " of " + count_of(analysis::process_count(profile), "process");
  if (profile.ranks.size() > 1) where += " on " + count_of(static_cast<int64_t>(profile.ranks.size()), "rank");
  return where;
}

void print_cpu(const Profile& profile, Terminal& out) {
  constexpr int64_t kFewSamples = 10, kTenTicksNs = 40'000'000;
  const auto [times, samples] = cpu_totals(profile);
  if (times) {
    const int64_t running_ns = times->running_ns();
    // The kernel splits the time by its own ticks.
    const bool is_split = running_ns >= kTenTicksNs;
    field("CPU",
          fmt::format("{} in {}{}", duration(running_ns), count_threads(profile),
                      is_split ? fmt::format(": {} in user code, {} in the kernel", share(times->user_ns, running_ns),
                                             share(times->kernel_ns, running_ns))
                               : ""),
          out);
  }
  if (!samples) return;
  field("Samples",
        samples->count == 0 ? "none, since the run was too short"
                            : fmt::format("{}, so a share of CPU time may be off by up to {:.2g} points",
                                          format_count(samples->count), 100 * sampling_error(0.5, samples->count)),
        out);
  if (times && samples->count >= kFewSamples && !has_timed_calls(profile) &&
      samples->profiler_ns > times->running_ns() / 20) {
    field("Overhead", duration(samples->profiler_ns) + " of that CPU time was the profiler's, and is in no share below",
          out);
  }
}

void print_waiting(const Profile& profile, Terminal& out) {
  if (!has_waits(profile)) return;
  const std::vector<analysis::WaitGroup> groups = analysis::group_waits(profile);
  int64_t delay_ns = 0;
  for (const analysis::WaitGroup& group : groups) delay_ns += group.delays_work() ? group.total_ns : 0;
  std::vector<std::string> parts;
  if (const auto worst = std::ranges::find_if(groups, &analysis::WaitGroup::delays_work); worst != groups.end()) {
    parts.push_back(fmt::format("{} delayed work, {} of it in {} for {}", duration(delay_ns),
                                worst->total_ns == delay_ns ? "all" : duration(worst->total_ns),
                                brief_name(profile.functions[worst->place.function]),
                                analysis::describe_awaited(worst->kind, worst->object)));
  }
  const std::optional<ThreadTimes> times = cpu_totals(profile).times;
  if (times && times->preempted_ns.value_or(0) > times->running_ns() / 10)
    parts.push_back(duration(*times->preempted_ns) + " went by without a CPU to run on");
  if (!parts.empty()) field("Waits", join(parts, "; "), out);
}

void print_sizes(const Profile& profile, Terminal& out) {
  if (is_sampled(profile) && !has_timed_calls(profile)) return;
  int64_t calls = 0;
  int64_t kept = 0;
  int64_t dropped = 0;
  for (const Thread& thread : profile.threads) {
    calls += thread.calls;
    kept += thread.events;
    dropped += thread.dropped_events;
  }
  const std::string where = count_threads(profile);
  const int64_t time = overall_costs(profile).self_ns;
  field("Calls",
        calls == 0
            ? "none, in " + where
            : fmt::format("{}{} in {}, taking {}{}",
                          std::ranges::any_of(profile.functions, &Function::unhooked) ? "at least " : "",
                          format_count(calls), where, duration(time), profile.threads.size() > 1 ? " together" : ""),
        out);
  if (calls == 0) return;
  const std::optional<int64_t> overhead = analysis::overhead_ns(profile);
  field("Overhead",
        overhead
            ? fmt::format("{} of profiler time ({} a call), {} the times below", duration(*overhead),
                          format_duration(analysis::call_cost_ns(profile)), profile.raw ? "left in" : "taken out of")
            : "not known, so it is in the times below",
        out);
  field("Timeline",
        dropped == 0 ? "all " + count_of(kept, "event") + " kept"
                     : fmt::format("{} kept, {} dropped; totals are still exact", count_of(kept, "event"),
                                   format_count(dropped)),
        out);
}

std::string describe_leaks(const Profile& profile, const HeapCosts& totals) {
  if (totals.leaks == 0) return std::string("nothing ") + leak_word(profile);
  if (!knows_lost_blocks(profile)) return bytes(totals.leaked_bytes) + " " + leak_word(profile);
  return (totals.lost_blocks == 0 ? "nothing" : bytes(totals.lost_bytes)) + " lost" +
         (totals.leaks == totals.lost_blocks
              ? ""
              : " and " + bytes(totals.leaked_bytes - totals.lost_bytes) + " kept to the end");
}

void print_heap_lines(const Profile& profile, Terminal& out) {
  if (!profile.heap) return field("Heap", "not recorded", out);
  const HeapCosts& totals = profile.heap->totals;
  if (profile.unrecorded.contains("peak-bytes")) {
    return field("Heap",
                 fmt::format("{} of {} in all; the sites that grew did so by {}", count_of(totals.allocs, "allocation"),
                             bytes(totals.alloc_bytes), bytes(totals.leaked_bytes)),
                 out);
  }
  const bool has_several = has_several_heaps(profile);
  const char* whose = has_several ? "largest process's " : profile.chosen_threads ? "whole process's " : "";
  field("Heap",
        fmt::format("{} of {} in all, {} at the {}peak, {}{}", count_of(totals.allocs, "allocation"),
                    bytes(totals.alloc_bytes), bytes(totals.peak_bytes), whose, describe_leaks(profile, totals),
                    has_several && totals.leaks != 0 ? " by all processes together" : ""),
        out);
  if (knows_mappings(profile) && profile.heap->mapped.peak_bytes > totals.peak_bytes / 10)
    field("Mapped", fmt::format("{} at the {}peak, beside the heap", bytes(profile.heap->mapped.peak_bytes), whose),
          out);
}

void print_imbalance(const Profile& profile, Terminal& out) {
  if (profile.ranks.size() < 2 || overall_costs(profile).calls == 0) return;
  const std::optional<analysis::Imbalance> worst = analysis::worst_imbalance(profile);
  if (!worst) return field("Ranks", "balanced: no rank stands out", out);
  const analysis::RankSpread& spread = worst->spread;
  field("Ranks",
        fmt::format("rank {} is the outlier: {} in {}, where the mean is {}", spread.max_rank, duration(spread.max),
                    brief_name(profile.functions[worst->function]), format_duration(spread.mean)),
        out, Style::kWarning);
}

}  // namespace

void print_overview(const Profile& profile, Terminal& out) {
  print_endings(profile, out);
  print_open_calls(profile, out);
  print_cpu(profile, out);
  print_waiting(profile, out);
  print_sizes(profile, out);
  print_heap_lines(profile, out);
  print_imbalance(profile, out);
  for (const std::string& remark : analysis::remarks(profile)) field("Note", remark, out, Style::kWarning);
}

// Never wrapped, so that its command can be copied.
void print_next_step(const std::string& step, Terminal& out) {
  out.gap();
  out.write("Next: ", Style::kStrong);
  out.write(step + ".");
  out.end_line();
}

}  // namespace hperf::text
