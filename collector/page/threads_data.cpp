// Each thread: its calls, samples and waits in the order of time, and where it stood at the end.
#include <map>
#include <utility>

#include "collector/analysis/overview.h"
#include "collector/analysis/waits.h"
#include "collector/page/data.h"

namespace hperf::page {
namespace {

Json timeline_data(const Profile& profile, const Timeline& timeline) {
  const std::vector<Call>& calls = timeline.calls;
  Json data = {{"labels", Json::object()},
               {"counters", Json::object()},
               {"unfinished", Json::array()},
               {"inherited", Json::array()}};
  data["fn"] = column(calls, &Call::function);
  data["depth"] = column(calls, &Call::depth);
  data["overhead"] = column(calls, &Call::overhead_ns);
  data["duration"] = column(calls, [](const Call& call) { return call.end_ns - call.start_ns; });
  int64_t previous = profile.start_ns;
  data["sincePrevious"] =
      column(calls, [&](const Call& call) { return call.start_ns - std::exchange(previous, call.start_ns); });
  data["leftOut"] = column(
      calls, [](const Call& call) { return call.dropped_ns == Call::kUnknown ? Json() : Json(call.dropped_ns); });
  for (size_t at = 0; at < calls.size(); ++at) {
    if (calls[at].label != kNone) data["labels"][std::to_string(at)] = timeline.labels[calls[at].label];
    if (calls[at].unfinished) data["unfinished"].push_back(at);
    if (calls[at].inherited) data["inherited"].push_back(at);
  }
  for (size_t which = 0; which < timeline.counters.size(); ++which) {
    const Counter& counter = profile.counters[which];
    if (!counter.available || timeline.counters[which].empty()) continue;
    data["counters"][counter.name] = column(timeline.counters[which], or_null<int64_t>);
  }
  return data;
}

Json sample_events_data(const Profile& profile, const Thread& thread) {
  if (!thread.samples) return {};
  const std::vector<SampleEvent>& events = thread.timeline.samples;
  return {{"count", thread.samples->count},
          {"time", column(events, [&](const SampleEvent& event) { return event.time_ns - profile.start_ns; })},
          {"stack", column(events, &SampleEvent::sample)}};
}

Json steps_data(const Profile& profile, const std::vector<SiteStep>& steps) {
  return {{"node", column(steps, &SiteStep::node)},
          {"start", column(steps, [&](const SiteStep& step) { return step.start_ns - profile.start_ns; })},
          {"duration", column(steps, [](const SiteStep& step) { return step.end_ns - step.start_ns; })},
          {"allocs", column(steps, &SiteStep::allocs)},
          {"bytes", column(steps, &SiteStep::alloc_bytes)},
          {"growth", column(steps, &SiteStep::growth_bytes)},
          {"excess", column(steps, &SiteStep::excess_bytes)}};
}

Json times_data(const Thread& thread) {
  if (!thread.times) return {};
  return {{"running", thread.times->running_ns()},
          {"preempted", or_null(thread.times->preempted_ns)},
          {"blocked", or_null(thread.times->blocked_ns)}};
}

class ThreadWriter {
 public:
  ThreadWriter(const Profile& profile, const NodeFinder& nodes) : profile_(profile), nodes_(nodes) {
    for (Index at = 0; at < std::ssize(profile.threads); ++at)
      by_id_.emplace(std::pair(profile.threads[at].process, profile.threads[at].id), at);
  }

  Json operator()(const Thread& thread) const {
    return {{"process", thread.process},
            {"id", thread.id},
            {"name", thread.name},
            {"main", thread.main},
            {"start", thread.start_ns - profile_.start_ns},
            {"end", thread.end_ns - profile_.start_ns},
            {"calls", thread.calls},
            {"total", thread.total_ns},
            {"droppedEvents", thread.dropped_events},
            {"omittedCalls", thread.timeline.omitted_calls},
            {"open", thread.open},
            {"stood", stood_data(thread)},
            {"steps", steps_data(profile_, thread.timeline.site_steps)},
            {"times", times_data(thread)},
            {"timeline", timeline_data(profile_, thread.timeline)},
            {"samples", sample_events_data(profile_, thread)},
            {"waits", wait_events_data(thread)}};
  }

 private:
  // The kernel gives an id out again, so of several threads this is the last to have started by then.
  Index thread_with_id(Index process, int64_t id, int64_t moment_ns) const {
    Index found = kNone;
    for (auto [at, end] = by_id_.equal_range({process, id}); at != end; ++at) {
      if (profile_.threads[at->second].start_ns <= moment_ns) found = at->second;
    }
    return found;
  }

  Json wait_events_data(const Thread& thread) const {
    if (!profile_.processes[thread.process].records_waits) return {};
    const std::vector<WaitEvent>& events = thread.timeline.waits;
    int64_t unplaced_ns = 0;
    for (size_t kind = 0; kind < static_cast<size_t>(WaitKind::kOther); ++kind) unplaced_ns += thread.waited_ns[kind];
    for (const WaitEvent& event : events) unplaced_ns -= event.wait != kNone ? event.off_cpu_ns : 0;
    const auto cause_thread = [&](const WaitEvent& event) {
      return thread_with_id(thread.process, event.cause_thread, event.end_ns);
    };
    return {{"start", column(events, [&](const WaitEvent& event) { return event.start_ns - profile_.start_ns; })},
            {"duration", column(events, [](const WaitEvent& event) { return event.end_ns - event.start_ns; })},
            {"offCpu", column(events, &WaitEvent::off_cpu_ns)},
            {"wait", column(events, &WaitEvent::wait)},
            {"preempted",
             column(events, [](const WaitEvent& event) { return event.kind == WaitKind::kPreempted ? 1 : 0; })},
            {"cause", column(events, &WaitEvent::cause)},
            {"causeThread", column(events, cause_thread)},
            // Each event is rounded by itself.
            {"leftOut", unplaced_ns > std::ssize(events) + std::ssize(profile_.waits) ? unplaced_ns : 0}};
  }

  // Null for a thread that ended by itself.
  Json stood_data(const Thread& thread) const {
    const Process& process = profile_.processes[thread.process];
    const bool was_alive = thread.open_wait || thread.end_ns >= process.end_ns ||
                           (process.ending.kind == EndingKind::kRunning && !thread.open.empty());
    if (!analysis::ended_abruptly(process.ending) || !was_alive) return {};
    const Wait* wait = thread.open_wait ? &profile_.waits[thread.open_wait->wait] : nullptr;
    const Stack stack = wait != nullptr ? Stack(*wait) : Stack{nodes_.of_path(thread.open), kNone, true};
    Json data = {{"node", nodes_.of_stack(stack)}, {"stack", stack_data(profile_, stack)}, {"wait", nullptr}};
    if (wait == nullptr) return data;
    std::vector<Index> holders;
    for (const int64_t id : thread.open_wait->held_by) holders.push_back(thread_with_id(thread.process, id, INT64_MAX));
    std::erase(holders, kNone);
    data["wait"] = {{"awaited", analysis::describe_awaited(wait->kind, wait->object)},
                    {"place", entry_data(analysis::place_of_wait(profile_, *wait))},
                    {"start", thread.open_wait->start_ns - profile_.start_ns},
                    {"holders", holders}};
    return data;
  }

  const Profile& profile_;
  const NodeFinder& nodes_;
  std::multimap<std::pair<Index, int64_t>, Index> by_id_;
};

}  // namespace

Json threads_data(const Profile& profile, const NodeFinder& nodes) {
  const ThreadWriter writer(profile, nodes);
  return column(profile.threads, std::cref(writer));
}

}  // namespace hperf::page
