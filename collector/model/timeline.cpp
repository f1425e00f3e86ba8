#include "collector/model/timeline.h"

namespace hperf {
inline namespace model {

void TimelineKeeper::enter(const Call& call, const std::string* label) {
  const int32_t depth = open_ == kNone ? 0 : timeline_.calls[open_].depth + 1;
  Call& kept = timeline_.calls.emplace_back(call);
  kept.parent = open_;
  kept.depth = depth;
  open_ = static_cast<Index>(timeline_.calls.size()) - 1;
  for (auto& column : timeline_.counters) column.emplace_back();
  if (label == nullptr) return;
  kept.label = static_cast<Index>(timeline_.labels.size());
  timeline_.labels.push_back(*label);
}

void TimelineKeeper::leave(const Call& call, std::span<const std::optional<int64_t>> counters) {
  if (timeline_.counters.size() < counters.size())
    timeline_.counters.resize(counters.size(), std::vector<std::optional<int64_t>>(timeline_.calls.size()));
  for (size_t which = 0; which < counters.size(); ++which) timeline_.counters[which][open_] = counters[which];
  Call& kept = timeline_.calls[open_];
  kept.end_ns = call.end_ns;
  kept.overhead_ns = call.overhead_ns;
  kept.overhead_known = call.overhead_known;
  kept.dropped_ns = call.dropped_ns;
  kept.unfinished = call.unfinished;
  open_ = kept.parent;
}

void TimelineKeeper::heap_event(const HeapEvent& event) { timeline_.heap_events.emplace_back(event).call = open_; }

}  // namespace model
}  // namespace hperf
