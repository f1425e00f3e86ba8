#include "collector/exports/time_json.h"

#include "collector/exports/json_output.h"
#include "collector/model/cpu.h"

namespace hperf::exports {
namespace {

OrderedJson line_json(const Profile& profile, const analysis::StackEntry& place) {
  return {{"function", place.function != kNone ? OrderedJson(profile.functions[place.function].name) : OrderedJson()},
          {"file", or_null(place.file)},
          {"line", place.line != 0 ? OrderedJson(place.line) : OrderedJson()}};
}

OrderedJson wait_json(const Profile& profile, const analysis::WaitGroup& group) {
  const auto if_seen = [&](int64_t value) {
    return group.kind != WaitKind::kOther ? OrderedJson(value) : OrderedJson();
  };
  OrderedJson row = {{"kind", wait_kind_name(group.kind)}};
  row.update(line_json(profile, group.place));
  row.update({{"object", or_null(group.object)},
              {"count", if_seen(group.count)},
              {"total-ns", group.total_ns},
              {"max-ns", group.max_is_bound ? OrderedJson() : if_seen(group.max_ns)},
              {"idle", group.is_idle()},
              {"causes", causes_json(profile, group.causes)}});
  return row;
}

OrderedJson open_wait_json(const Profile& profile, const OpenWait& open) {
  const Wait& wait = profile.waits[open.wait];
  OrderedJson row = {{"kind", wait_kind_name(wait.kind)}};
  row.update(line_json(profile, analysis::place_of_wait(profile, wait, analysis::LockClasses::kShown)));
  row.update(
      {{"object", or_null(wait.object)}, {"start-ns", open.start_ns - profile.start_ns}, {"held-by", open.held_by}});
  return row;
}

OrderedJson waiting_thread_json(const Profile& profile, const Thread& thread) {
  OrderedJson row = {
      {"id", thread.id}, {"name", or_null(thread.name)}, {"pid", or_null(profile.processes[thread.process].pid)}};
  row.update(life_json(thread));
  for (size_t kind = 0; kind < thread.waited_ns.size(); ++kind) {
    const bool is_known = static_cast<WaitKind>(kind) != WaitKind::kOther || (thread.times && thread.times->blocked_ns);
    row["waited-ns"][wait_kind_name(static_cast<WaitKind>(kind))] =
        is_known ? OrderedJson(thread.waited_ns[kind]) : OrderedJson();
  }
  row["blocked-on"] = thread.open_wait ? open_wait_json(profile, *thread.open_wait) : OrderedJson();
  return row;
}

OrderedJson deadlock_json(const Profile& profile, const analysis::Deadlock& deadlock) {
  OrderedJson links = OrderedJson::array();
  for (size_t at = 0; at < deadlock.size(); ++at) {
    const Thread& thread = profile.threads[deadlock[at]];
    const Wait& wait = profile.waits[thread.open_wait->wait];
    OrderedJson link = {{"thread", thread.id}};
    link.update(line_json(profile, analysis::place_of_wait(profile, wait, analysis::LockClasses::kShown)));
    link.update(
        {{"object", or_null(wait.object)}, {"held-by", profile.threads[deadlock[(at + 1) % deadlock.size()]].id}});
    links.push_back(std::move(link));
  }
  return links;
}

}  // namespace

OrderedJson cpu_json(const Profile& profile) {
  const auto [times, samples] = cpu_totals(profile);
  return {{"ns", times ? OrderedJson(times->running_ns()) : OrderedJson()},
          {"user-ns", times ? OrderedJson(times->user_ns) : OrderedJson()},
          {"kernel-ns", times ? OrderedJson(times->kernel_ns) : OrderedJson()},
          {"profiler-ns", samples ? OrderedJson(samples->profiler_ns) : OrderedJson()},
          {"samples", samples ? OrderedJson(samples->count) : OrderedJson()},
          {"cut-stacks", samples ? OrderedJson(samples->cut) : OrderedJson()}};
}

OrderedJson lines_json(const Profile& profile, const std::vector<analysis::HotLine>& lines) {
  return list_of(lines, [&](const analysis::HotLine& line) {
    OrderedJson row = line_json(profile, line.place);
    row.update({{"cpu-self-ns", line.cpu_ns}, {"samples", line.samples}});
    return row;
  });
}

OrderedJson causes_json(const Profile& profile, const std::vector<analysis::BlamedPlace>& causes) {
  return list_of(causes, [&](const analysis::BlamedPlace& cause) {
    OrderedJson row = line_json(profile, cause.place);
    row["total-ns"] = cause.total_ns;
    return row;
  });
}

OrderedJson life_json(const Thread& thread) {
  const ThreadTimes times = thread.times.value_or(ThreadTimes());
  return {{"running-ns", thread.times ? OrderedJson(times.running_ns()) : OrderedJson()},
          {"preempted-ns", or_null(times.preempted_ns)},
          {"blocked-ns", or_null(times.blocked_ns)}};
}

std::string waits_json(const Profile& profile) {
  return document("hperf-waits",
                  {{"waits", list_of(analysis::group_waits(profile, analysis::LockClasses::kShown),
                                     [&](const analysis::WaitGroup& group) { return wait_json(profile, group); })},
                   {"threads", list_of(profile.threads,
                                       [&](const Thread& thread) { return waiting_thread_json(profile, thread); })},
                   {"deadlocks", list_of(analysis::find_deadlocks(profile), [&](const analysis::Deadlock& deadlock) {
                      return deadlock_json(profile, deadlock);
                    })}});
}

}  // namespace hperf::exports
