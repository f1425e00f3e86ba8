// When each heap block was allocated and freed, so that the page can answer for any stretch of the run.
#include <algorithm>
#include <map>
#include <utility>

#include "collector/page/data.h"

namespace hperf::page {
namespace {

struct BlockLife {
  Index process = kNone;
  Index function = kNone;
  int64_t size = 0;
  int64_t born_ns = 0;
  std::optional<int64_t> freed_ns;
};

struct ThreadEvent {
  const Thread* thread;
  const HeapEvent* event;
};

// For each call, the innermost function on its stack that is not the standard library's.
std::vector<Index> owners(const Profile& profile, const std::vector<Call>& calls) {
  std::vector<bool> plumbing;
  plumbing.reserve(profile.functions.size());
  for (const Function& function : profile.functions) plumbing.push_back(is_plumbing(function));
  std::vector<Index> functions;
  functions.reserve(calls.size());
  for (const Call& call : calls) {
    functions.push_back(plumbing[call.function] && call.parent != kNone ? functions[call.parent] : call.function);
  }
  return functions;
}

std::vector<BlockLife> blocks_of(const Profile& profile) {
  std::vector<ThreadEvent> events;
  std::map<const Thread*, std::vector<Index>> functions;
  for (const Thread& thread : profile.threads) {
    for (const HeapEvent& event : thread.timeline.heap_events) events.push_back({&thread, &event});
    if (!thread.timeline.heap_events.empty()) functions[&thread] = owners(profile, thread.timeline.calls);
  }
  std::stable_sort(events.begin(), events.end(),
                   [](const ThreadEvent& a, const ThreadEvent& b) { return a.event->time_ns < b.event->time_ns; });
  std::vector<BlockLife> blocks;
  std::map<std::pair<Index, uint64_t>, size_t> live;
  for (const auto& [thread, event] : events) {
    const int64_t moment = event->time_ns - profile.start_ns;
    const std::pair address(thread->process, event->address);
    if (const auto earlier = live.extract(address)) blocks[earlier.mapped()].freed_ns = moment;
    if (event->is_free) continue;
    live[address] = blocks.size();
    blocks.push_back(
        {thread->process, event->call == kNone ? kNone : functions[thread][event->call], event->size, moment});
  }
  return blocks;
}

}  // namespace

Json blocks_data(const Profile& profile) {
  if (!profile.heap || is_thinned(profile)) return {};
  const std::vector<BlockLife> blocks = blocks_of(profile);
  const auto freed =
      std::count_if(blocks.begin(), blocks.end(), [](const BlockLife& block) { return block.freed_ns.has_value(); });
  const HeapCosts& totals = profile.heap->totals;
  if (std::ssize(blocks) != totals.allocs || freed != totals.allocs - totals.leaks) return {};
  return {{"process", column(blocks, &BlockLife::process)},
          {"fn", column(blocks, &BlockLife::function)},
          {"size", column(blocks, &BlockLife::size)},
          {"born", column(blocks, &BlockLife::born_ns)},
          {"freed", column(blocks, [](const BlockLife& block) { return or_null(block.freed_ns); })}};
}

}  // namespace hperf::page
