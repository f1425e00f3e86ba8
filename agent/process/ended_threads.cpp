#include "agent/process/ended_threads.h"

#include <algorithm>

#include "agent/base/check.h"
#include "agent/calls/ended_pages.h"
#include "agent/process/thread_sums.h"

namespace hperf::agent {
namespace {

using format::Ref;
using format::Thread;

constexpr uint32_t kLeastThreadsInRound = 64;
// A round copies the sums, so it waits until it has this share of their size to add.
constexpr uint64_t kLeastShareOfSums = 8;

constinit struct {
  BriefLock lock;
  Thread* oldest;
  Thread* newest;
  uint32_t count;
  uint64_t bytes;
  EndedPages pages;

  // Changed only by the thread that has set `is_folding`.
  bool is_folding;
  uint32_t round;
  uint32_t next_try_at_count;
  uint64_t bytes_of_sums;
  Arena arena;
} ended_threads{};

// How many of the oldest threads to fold now.
uint32_t size_of_round() {
  const bool too_large = ended_threads.bytes > format::kMaxEndedThreadBytes;
  if (ended_threads.count < ended_threads.next_try_at_count) return 0;
  if (!too_large && ended_threads.count < format::kMaxEndedThreads + kLeastThreadsInRound) return 0;
  uint32_t count = 0;
  uint64_t bytes = 0;
  for (const Thread* thread = ended_threads.oldest; ended_threads.count - count > format::kMaxEndedThreads ||
                                                    ended_threads.bytes - bytes > format::kMaxEndedThreadBytes / 4 * 3;
       thread = thread->next_ended) {
    ++count;
    bytes += thread->record_bytes;
  }
  if (too_large || bytes >= ended_threads.bytes_of_sums / kLeastShareOfSums) return count;
  ended_threads.next_try_at_count = ended_threads.count + count / 4;
  return 0;
}

void free_sums(Ref sums) {
  for_each_record<Thread>(sums, [](const Thread&, Ref sum) { free_thread(sum); });
}

// Returns its Ref.
Ref unlist(Thread& thread) {
  const Locked locked(g_process_records.lock);
  if (!locked) return 0;
  const Ref ref = *thread.link;
  HPERF_CHECK(record_at<Thread>(ref) == &thread && thread.pages == 0);
  if (thread.previous != 0) record_at<Thread>(thread.previous)->link = thread.link;
  store_release(*thread.link, thread.previous);
  return ref;
}

// Puts `sums` in place of the old ones and of the oldest `count` threads.
bool replace_sums(Ref sums, uint32_t count) {
  const Locked locked(ended_threads.lock);
  if (!locked) return false;
  const RemovalPermit permit;
  if (!permit) return false;
  Thread* thread = ended_threads.oldest;
  for (uint32_t marked = 0; marked < count; ++marked, thread = thread->next_ended)
    store_release(thread->fold_round, ended_threads.round);
  const Ref old_sums = header().sums;
  store_release(header().sums, sums);

  free_sums(old_sums);
  for (; count > 0; --count, --ended_threads.count) {
    thread = ended_threads.oldest;
    ended_threads.oldest = thread->next_ended;
    ended_threads.bytes -= thread->record_bytes;
    ended_threads.pages.drop_all_of(*thread, permit);
    if (const Ref ref = unlist(*thread)) free_thread(ref);
  }
  return true;
}

bool fold(uint32_t count) {
  ended_threads.arena.pass_on();
  ThreadSums sums(ended_threads.arena, ++ended_threads.round);
  bool whole = true;
  for_each_record<Thread>(header().sums, [&](Thread& sum, Ref) { whole = whole && sums.add(sum); });
  Thread* thread = ended_threads.oldest;
  for (uint32_t added = 0; whole && added < count; ++added, thread = load_acquire(thread->next_ended))
    whole = sums.add(*thread);
  if (whole && replace_sums(sums.sums(), count)) {
    ended_threads.bytes_of_sums = ended_threads.arena.placed_bytes();
    return true;
  }
  free_sums(sums.sums());
  return false;
}

}  // namespace

void add_ended_thread(Thread& thread) {
  const Locked locked(ended_threads.lock);
  if (!locked) return;
  ended_threads.pages.adopt(thread);
  store_release(ended_threads.oldest != nullptr ? ended_threads.newest->next_ended : ended_threads.oldest, &thread);
  ended_threads.newest = &thread;
  ++ended_threads.count;
  ended_threads.bytes += thread.record_bytes;
}

void limit_ended_events(uint64_t most) {
  const Locked locked(ended_threads.lock);
  if (!locked || ended_threads.pages.weight() <= most) return;
  const RemovalPermit permit;
  while (permit && ended_threads.pages.weight() > most) ended_threads.pages.drop_least_important(permit);
}

void shrink_ended_threads(uint64_t event_budget) {
  if (load_relaxed(ended_threads.count) > format::kManyEndedThreads)
    limit_ended_events(std::max(event_budget, format::kEventsOfManyEndedThreads));
  if (!atomic_replace(ended_threads.is_folding, false, true)) return;
  uint32_t count = 0;
  if (const Locked locked(ended_threads.lock); locked) count = size_of_round();
  if (count > 0) ended_threads.next_try_at_count = fold(count) ? 0 : load_relaxed(ended_threads.count) + count;
  store_release(ended_threads.is_folding, false);
}

void forget_ended_threads() { ended_threads = {}; }

}  // namespace hperf::agent
