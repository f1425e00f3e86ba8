#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "collector/analysis/overview.h"
#include "collector/analysis/selection.h"
#include "collector/support/text.h"
#include "collector/support/units.h"
#include "collector/text/table.h"
#include "collector/text/views.h"
#include "collector/text/wording.h"

namespace hperf::text {
namespace {

constexpr size_t kMostCauses = 3;

// "serve (main.c:40) waits for the lock cache_lock"
std::string open_wait_text(const Profile& profile, const Thread& thread) {
  const Wait& wait = profile.waits[thread.open_wait->wait];
  return fmt::format("{} waits in {} for {}", analysis::thread_title(profile, thread),
                     place_text(profile, analysis::place_of_wait(profile, wait)),
                     analysis::describe_awaited(wait.kind, wait.object));
}

void print_open_waits(const Profile& profile, const std::vector<analysis::Deadlock>& deadlocks, size_t top,
                      Terminal& out) {
  std::vector<bool> is_told(profile.threads.size());
  for (const analysis::Deadlock& deadlock : deadlocks) {
    for (const Index thread : deadlock) is_told[thread] = true;
  }
  std::vector<const Thread*> blocked;
  for (size_t at = 0; at < profile.threads.size(); ++at) {
    const Thread& thread = profile.threads[at];
    if (thread.open_wait && !is_told[at] && analysis::ended_abruptly(profile.processes[thread.process].ending))
      blocked.push_back(&thread);
  }
  if (blocked.empty()) return;
  std::stable_partition(blocked.begin(), blocked.end(),
                        [&](const Thread* thread) { return !profile.waits[thread->open_wait->wait].idle; });
  const size_t all = blocked.size();
  analysis::keep_top(blocked, 2 * top);
  out.heading(profile.snapshot ? "Blocked now" : "Blocked at the end");
  for (const Thread* thread : blocked) {
    const OpenWait& open = *thread->open_wait;
    const bool is_killed = profile.processes[thread->process].ending.kind == EndingKind::kKilled;
    const auto length = static_cast<Amount>(std::max<int64_t>(0, thread->end_ns - open.start_ns));
    const std::string holders =
        open.held_by.empty() ? "" : fmt::format(", held by thread {}", fmt::join(open.held_by, " and "));
    out.paragraph(
        open_wait_text(profile, *thread) + holders, Style::kPlain,
        fmt::format("{:>9}  ", format_value({length, is_killed ? Standing::kAtLeast : Standing::kExact, length},
                                            Unit::kNanoseconds)));
  }
  print_omitted(all, blocked.size(), "thread", out);
}

std::string causes_text(const Profile& profile, const analysis::WaitGroup& group) {
  std::vector<std::string> parts;
  for (const analysis::BlamedPlace& cause : std::span(group.causes).first(std::min(group.causes.size(), kMostCauses))) {
    const bool is_nearly_all = cause.total_ns >= group.total_ns - group.total_ns / 100;
    if (!parts.empty() && cause.total_ns < group.total_ns / 100) break;
    parts.push_back(place_text(profile, cause.place) +
                    (is_nearly_all ? "" : " for " + share(cause.total_ns, group.total_ns)));
  }
  return parts.empty() ? ""
                       : (group.kind == WaitKind::kLock ? " It was held by " : " It was woken by ") +
                             join(parts, ", and by ") + ".";
}

std::string sentence_of(const Profile& profile, const analysis::WaitGroup& group) {
  if (group.kind == WaitKind::kOther)
    return "blocked where no wrapper saw it, as in stdio, a page fault or a raw system call.";
  const std::string times = group.count == 1 ? "once" : count_of(group.count, "time");
  const std::string what = group.kind == WaitKind::kSleep
                               ? "slept " + times
                               : "waited " + times + " for " + analysis::describe_awaited(group.kind, group.object);
  return fmt::format("{} {}{}.{}", place_text(profile, group.place), what,
                     group.count > 1 ? ", at most " + duration(group.max_ns) : "", causes_text(profile, group));
}

void print_groups(const Profile& profile, std::vector<analysis::WaitGroup> groups, const WaitsView& view,
                  Terminal& out) {
  const size_t all = groups.size();
  analysis::keep_top(groups, view.top);
  for (const analysis::WaitGroup& group : groups) {
    out.paragraph(sentence_of(profile, group), Style::kPlain, fmt::format("{:>9}  ", duration(group.total_ns)));
    if (!view.stacks || group.kind == WaitKind::kOther) continue;
    for (const analysis::StackEntry& entry : analysis::stack_entries(profile, profile.waits[group.largest]))
      out.paragraph(place_text(profile, entry), Style::kFaint, std::string(13, ' '));
  }
  print_omitted(all, groups.size(), "place", out);
}

void print_lives(const Profile& profile, size_t top, Terminal& out) {
  std::vector<const Thread*> threads;
  threads.reserve(profile.threads.size());
  for (const Thread& thread : profile.threads) threads.push_back(&thread);
  const auto weight = [](const Thread* thread) {
    return thread->waited_ns[static_cast<size_t>(WaitKind::kLock)] + (thread->times ? thread->times->running_ns() : 0);
  };
  std::ranges::stable_sort(threads, std::greater(), weight);
  analysis::keep_top(threads, 2 * top);

  Table table({{"running"},
               {"pre-empted"},
               {"blocked"},
               {"locks", 9},
               {"conditions", 7},
               {"joins", 4},
               {"I/O", 8},
               {"sleep", 5},
               {"other", 6}},
              "thread");
  for (const Thread* thread : threads) {
    const ThreadTimes times = thread->times.value_or(ThreadTimes());
    std::vector<Cell> cells = {thread->times ? duration(times.running_ns()) : kMissing,
                               duration(times.preempted_ns, false), duration(times.blocked_ns, false)};
    for (const int64_t ns : thread->waited_ns) cells.emplace_back(ns != 0 ? duration(ns) : "");
    table.add(std::move(cells), {analysis::thread_title(profile, *thread)});
  }
  out.heading("Each thread's life");
  table.print(out);
  print_omitted(profile.threads.size(), threads.size(), "thread", out);
}

}  // namespace

void print_deadlocks(const Profile& profile, const std::vector<analysis::Deadlock>& deadlocks, Terminal& out) {
  for (const analysis::Deadlock& deadlock : deadlocks) {
    out.heading("Deadlock");
    for (size_t at = 0; at < deadlock.size(); ++at) {
      const Thread& holder = profile.threads[deadlock[(at + 1) % deadlock.size()]];
      const std::string who =
          deadlock.size() == 1 ? "it holds itself" : analysis::thread_title(profile, holder) + " holds";
      out.paragraph(open_wait_text(profile, profile.threads[deadlock[at]]) + ", which " + who + ".", Style::kBad, "  ");
    }
  }
}

void print_waits(const Profile& profile, const WaitsView& view, Terminal& out) {
  const std::vector<analysis::Deadlock> deadlocks = analysis::find_deadlocks(profile);
  print_deadlocks(profile, deadlocks, out);
  print_open_waits(profile, deadlocks, view.top, out);
  std::vector<analysis::WaitGroup> delaying, others;
  for (analysis::WaitGroup& group : analysis::group_waits(profile))
    (group.delays_work() ? delaying : others).push_back(std::move(group));
  out.heading(delaying.empty() ? "No wait delayed any work" : "Waits that delay work");
  print_groups(profile, std::move(delaying), view, out);
  if (!others.empty()) out.heading("Idle, waiting for others to finish, or unseen");
  print_groups(profile, std::move(others), view, out);
  print_lives(profile, view.top, out);
  for (const std::string& note : analysis::process_notes(profile)) out.paragraph(note, Style::kWarning, "Note: ");
}

}  // namespace hperf::text
