#include "collector/capture/lock_holders.h"

#include <algorithm>
#include <span>
#include <unordered_map>

namespace hperf::capture {

void find_lock_holders(Capture& capture) {
  std::unordered_multimap<uint64_t, uint32_t> holders;
  for (const CapturedThread& thread : capture.threads) {
    const format::ThreadWaits& waiting = thread.record.waiting;
    if (thread.record.end != 0) continue;
    for (const format::HeldLock& lock : std::span(waiting.held, std::min(waiting.held_count, format::kMaxHeldLocks))) {
      if (waiting.open.start == 0 || lock.address != waiting.open.released)
        holders.emplace(lock.address, thread.record.tid);
    }
  }
  for (CapturedThread& thread : capture.threads) {
    if (!thread.open_wait) continue;
    const format::OpenWait& open = thread.open_wait->record;
    if (open.kind != format::WaitKind::kLock || open.is_endless == 0) continue;
    std::vector<uint32_t>& held_by = thread.open_wait->held_by;
    for (auto [holder, end] = holders.equal_range(open.address); holder != end; ++holder)
      held_by.push_back(holder->second);
    std::ranges::sort(held_by);
    held_by.erase(std::unique(held_by.begin(), held_by.end()), held_by.end());
  }
}

}  // namespace hperf::capture
