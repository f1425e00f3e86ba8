#include <fmt/format.h>

#include <algorithm>

#include "collector/analysis/overview.h"
#include "collector/support/units.h"
#include "collector/text/views.h"
#include "collector/text/wording.h"

namespace hperf::text {
namespace {

constexpr size_t kMostGroups = 4;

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

void print_group(const Profile& profile, const analysis::SlowGroup& group, size_t top, Terminal& out) {
  const auto count = static_cast<int64_t>(group.calls.size());
  out.heading(fmt::format("{}, {}{}: {}", count_of(count, "call"), count == 1 ? "" : "up to ",
                          duration(group.calls[0].duration_ns), reason_of(profile, group)));
  std::vector<Index> path = group.path;
  if (group.calls[0].library != kNone) path.push_back(group.calls[0].library);
  if (path.size() > 1) out.paragraph(path_text(profile, path), Style::kPlain, "Where: ");
  Table table({{"took"}, {"spent there", 5}, {"typically", 4}, {"at", 2}, {"label", 6, true}}, "thread");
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
    table.add({duration(slow.duration_ns), spent(slow.cause_ns, slow.cause_calls),
               spent(slow.typical_cause_ns, slow.typical_cause_calls), "+" + duration(call.start_ns - profile.start_ns),
               label == nullptr ? "" : *label},
              {.name = analysis::thread_title(profile, thread), .mark = call.unfinished ? " (open)" : ""});
  }
  table.print(out);
  if (shown < group.calls.size())
    out.paragraph("and " + format_count(count - static_cast<int64_t>(shown)) + " more", Style::kFaint);
}

}  // namespace

void print_slow_calls(const Profile& profile, const analysis::SlowCalls& slow, size_t top, Terminal& out) {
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
  const size_t shown = top == 0 ? slow.groups.size() : std::min(std::max(top, kMostGroups), slow.groups.size());
  for (size_t at = 0; at < shown; ++at) print_group(profile, slow.groups[at], top, out);
  if (shown < slow.groups.size()) out.gap();
  print_omitted(slow.groups.size(), shown, "reason", out);
}

}  // namespace hperf::text
