#include <fmt/format.h>

#include <algorithm>

#include "collector/analysis/overview.h"
#include "collector/support/text.h"
#include "collector/support/units.h"
#include "collector/text/views.h"
#include "collector/text/wording.h"

namespace hperf::text {
namespace {

constexpr size_t kMostWaitCauses = 2;

std::string calls_text(double calls) {
  return calls >= 10 || calls == static_cast<int>(calls) ? format_amount(calls, Unit::kCount)
                                                         : fmt::format("{:.2g}", calls);
}

std::string reason_of(const Profile& profile, const analysis::SlowGroup& group) {
  const std::string name = brief_name(profile.functions[group.path.back()]);
  switch (group.cause) {
    case analysis::Cause::kOwnTime: break;
    case analysis::Cause::kMoreCalls: return name + " was called more often";
    case analysis::Cause::kShortCalls: return name + " spent longer in calls that the timeline leaves out";
    case analysis::Cause::kSpread: return "several callees of " + name + " took longer";
  }
  return name + " itself took longer";
}

// "waited 41 ms for the lock cache_lock, held by rebuild (cache.c:77)"
std::string wait_of(const Profile& profile, const analysis::SlowGroup& group, const analysis::Awaited& awaited) {
  int64_t waited_ns = 0;
  for (const analysis::SlowCall& call : group.calls) waited_ns += call.waited_ns;
  const std::string time = duration(waited_ns) + (group.calls.size() > 1 ? " in all" : "");
  if (awaited.kind == WaitKind::kPreempted) return "pre-empted for " + time + ", while others had the CPU";
  std::vector<std::string> causes;
  for (size_t at = 0; at < std::min(group.wait_causes.size(), kMostWaitCauses); ++at)
    causes.push_back(place_text(profile, group.wait_causes[at].place));
  if (group.wait_causes.size() > kMostWaitCauses) causes.back() += ", among others";
  return fmt::format("waited {} for {}{}{}", time, analysis::describe_awaited(awaited.kind, awaited.object),
                     causes.empty()                    ? ""
                     : awaited.kind == WaitKind::kLock ? ", held by "
                                                       : ", signalled by ",
                     join(causes, " and "));
}

void print_group(const Profile& profile, const analysis::SlowGroup& group, size_t top, Terminal& out) {
  const auto count = static_cast<int64_t>(group.calls.size());
  const std::string wait = group.waited ? wait_of(profile, group, *group.waited) : "";
  // More calls are the program's doing, even if each of them only waits.
  const bool leads_with_wait = group.waited && group.cause != analysis::Cause::kMoreCalls;
  out.heading(fmt::format("{}, {}{}: {}", count_of(count, "call"), count == 1 ? "" : "up to ",
                          duration(group.calls[0].duration_ns), leads_with_wait ? wait : reason_of(profile, group)));
  std::vector<Index> path = group.path;
  if (group.calls[0].library != kNone && !leads_with_wait) path.push_back(group.calls[0].library);
  if (path.size() > 1) out.paragraph(path_text(profile, path), Style::kPlain, "Where: ");
  if (group.waited && !leads_with_wait) out.paragraph(wait, Style::kPlain, "There: ");
  if (group.cause != analysis::Cause::kMoreCalls && group.calls[0].maybe_preempted)
    out.paragraph("the thread was pre-empted about then, for long enough to explain it", Style::kWarning, "Unsure: ");
  Table table(
      {{"took"}, {leads_with_wait ? "waited" : "spent there", 5}, {"typically", 4}, {"at", 2}, {"label", 6, true}},
      "thread");
  const size_t shown = top == 0 ? group.calls.size() : std::min(top, group.calls.size());
  for (size_t at = 0; at < shown; ++at) {
    const analysis::SlowCall& slow = group.calls[at];
    const Thread& thread = profile.threads[slow.thread];
    const Call& call = thread.timeline.calls[slow.call];
    const std::string* label = analysis::label_of(thread.timeline, slow.call);
    const auto spent = [&](double ns, double calls) {
      return format_duration(ns) + (group.cause == analysis::Cause::kMoreCalls
                                        ? " in " + calls_text(calls) + (calls_text(calls) == "1" ? " call" : " calls")
                                        : "");
    };
    table.add({duration(slow.duration_ns),
               leads_with_wait ? duration(slow.waited_ns) : spent(slow.cause_ns, slow.cause_calls),
               leads_with_wait      ? duration(slow.typical_waited_ns)
               : slow.knows_typical ? spent(slow.typical_cause_ns, slow.typical_cause_calls)
                                    : kMissing,
               "+" + duration(call.start_ns - profile.start_ns), label == nullptr ? "" : *label},
              {.name = analysis::thread_title(profile, thread), .mark = call.unfinished ? " (open)" : ""});
  }
  table.print(out);
  if (shown < group.calls.size())
    out.paragraph("and " + format_count(count - static_cast<int64_t>(shown)) + " more", Style::kFaint);
}

}  // namespace

void print_slow_calls(const Profile& profile, const analysis::SlowCalls& slow, const SlowView& view, Terminal& out) {
  const Function& function = slow.function;
  const bool estimated = function.costs.estimated;
  const bool recursive = slow.outermost < function.costs.calls;
  const double hook = hook_ns(profile);
  const Value typical = Value::of_one_call(slow.typical_ns, estimated, hook);
  out.heading(fmt::format("{}: {}, typically {}, at most {}", brief_name(function),
                          count_of(slow.outermost, recursive ? "outermost call" : "call"),
                          format_value(typical, Unit::kNanoseconds), duration(function.max_ns, estimated)));
  if (estimated) print_estimate_legend(out);
  const bool some_missing = slow.thinned && slow.on_timeline < slow.outermost;
  const std::string no_call = some_missing ? "No call on the timeline" : "No call";
  int64_t found = 0;
  for (const analysis::SlowGroup& group : slow.groups) found += static_cast<int64_t>(group.calls.size());
  if (slow.none_stood_out) {
    out.paragraph(found == 0 ? "There is no other call to compare it with."
                             : no_call + " took twice as long as a typical one. These are the slowest.");
  } else if (found == 0) {
    out.paragraph(no_call + " took " + duration(slow.threshold_ns) + " or more.");
  } else {
    out.paragraph(fmt::format("{} took {} or more, for {}.", count_of(found, "call"), duration(slow.threshold_ns),
                              count_of(static_cast<int64_t>(slow.groups.size()), "reason")));
  }
  if (some_missing) {
    out.paragraph(fmt::format("Only the {} on the timeline could be examined. It keeps the longest calls, unless "
                              "HPERF_EVENTS says otherwise.",
                              count_of(slow.on_timeline, "call")),
                  Style::kWarning);
  }
  const size_t shown = view.groups == 0 ? slow.groups.size() : std::min(view.groups, slow.groups.size());
  for (size_t at = 0; at < shown; ++at) print_group(profile, slow.groups[at], view.calls, out);
  if (shown == slow.groups.size()) return;
  out.gap();
  out.paragraph(fmt::format("and {}; --groups 0 shows all",
                            count_of(static_cast<int64_t>(slow.groups.size() - shown), "more reason")),
                Style::kFaint);
}

}  // namespace hperf::text
