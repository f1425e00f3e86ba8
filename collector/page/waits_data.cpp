// The waits as `hperf waits` groups them, and the deadlocks.
#include <set>

#include "collector/analysis/waits.h"
#include "collector/model/cpu.h"
#include "collector/page/data.h"

namespace hperf::page {
namespace {

constexpr size_t kGroupsWithStack = 1'000;

Json blamed_data(const analysis::BlamedPlace& cause) {
  return {{"place", entry_data(cause.place)}, {"total", cause.total_ns}};
}

// By frame, as the timelines name them.
Json causes_data(const Profile& profile) {
  std::set<Index> frames;
  for (const Thread& thread : profile.threads) {
    for (const WaitEvent& event : thread.timeline.waits) frames.insert(event.cause);
  }
  frames.erase(kNone);
  Json data = Json::object();
  for (const Index frame : frames) data[std::to_string(frame)] = entry_data(analysis::place_of_cause(profile, frame));
  return data;
}

}  // namespace

Json waits_data(const Profile& profile, const NodeFinder& nodes, SourceReader& sources) {
  if (!has_waits(profile)) return {};
  std::vector<Index> group_of(profile.waits.size(), kNone);
  Index listed = 0;
  Json groups = column(analysis::group_waits(profile), [&](const analysis::WaitGroup& group) {
    for (const Index wait : group.waits) group_of[wait] = listed;
    const bool is_seen = group.kind != WaitKind::kOther;
    const bool has_stack = is_seen && static_cast<size_t>(listed) < kGroupsWithStack;
    ++listed;
    if (has_stack) sources.want_line(group.place);
    return Json{{"kind", wait_kind_name(group.kind)},
                {"awaited", analysis::describe_awaited(group.kind, group.object)},
                {"place", is_seen ? entry_data(group.place) : Json()},
                {"delaysWork", group.delays_work()},
                {"idle", group.is_idle()},
                {"count", is_seen ? Json(group.count) : Json()},
                {"total", group.total_ns},
                {"max", is_seen ? Json(group.max_ns) : Json()},
                {"causes", column(group.causes, blamed_data)},
                {"stack", has_stack ? stack_data(profile, profile.waits[group.largest]) : Json()}};
  });
  return {{"groups", std::move(groups)},
          {"group", group_of},
          {"node", column(profile.waits, [&](const Wait& wait) { return nodes.of_stack(wait); })},
          {"causes", causes_data(profile)},
          {"deadlocks", analysis::find_deadlocks(profile)}};
}

}  // namespace hperf::page
