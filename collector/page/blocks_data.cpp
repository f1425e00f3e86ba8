// When each heap block was allocated and freed, so that the page can answer for any stretch of the run.
#include <algorithm>
#include <map>
#include <utility>

#include "collector/page/data.h"

namespace hperf::page {
namespace {

struct BlockLife {
  Index thread = kNone;
  Index call = kNone;
  int64_t size = 0;
  int64_t born_ns = 0;
  std::optional<int64_t> freed_ns;
};

struct ThreadEvent {
  const Thread* thread;
  const HeapEvent* event;
};

std::vector<BlockLife> blocks_of(const Profile& profile) {
  std::vector<ThreadEvent> events;
  for (const Thread& thread : profile.threads) {
    for (const HeapEvent& event : thread.timeline.heap_events) events.push_back({&thread, &event});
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
    blocks.push_back({static_cast<Index>(thread - profile.threads.data()), event->call, event->size, moment});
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
  return {{"thread", column(blocks, &BlockLife::thread)},
          {"call", column(blocks, &BlockLife::call)},
          {"size", column(blocks, &BlockLife::size)},
          {"born", column(blocks, &BlockLife::born_ns)},
          {"freed", column(blocks, [](const BlockLife& block) { return or_null(block.freed_ns); })}};
}

}  // namespace hperf::page
