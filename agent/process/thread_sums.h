// Adds up the records of ended threads, by the threads' names. The sums are new records that no list holds yet, so a
// reader never sees one half made. See Thread::fold_round.
#pragma once

#include "agent/format/calls.h"
#include "agent/format/stacks.h"
#include "agent/recording/recording.h"

namespace hperf::agent {

class ThreadSums {
 public:
  ThreadSums(Arena& arena, uint32_t round) : arena_(arena), round_(round) {}
  ThreadSums(const ThreadSums&) = delete;
  ThreadSums& operator=(const ThreadSums&) = delete;
  ~ThreadSums() { made_.release(); }

  // `source` is an ended thread or an earlier sum. False for want of room, and then the sums are of no use.
  bool add(format::Thread& source);
  // The head of their list.
  format::Ref sums() const { return sums_; }

 private:
  enum Kind : uint64_t { kThreadKind = 1, kFunctionKind, kNodeKind, kSiteKind, kFrameKind, kWaitKind, kCauseKind };

  static uint64_t id_within(const format::Thread& sum, Kind kind, uint64_t hash) {
    return mix(mix(mix(0, kind), reinterpret_cast<uintptr_t>(&sum)), hash);
  }
  static uint64_t function_id(const format::Thread& sum, const format::Function& function);
  // An added node's key holds that.
  static format::Ref sum_of_node(format::Ref node) {
    return node != 0 ? static_cast<format::Ref>(record_at<format::Node>(node)->key) : 0;
  }

  format::Thread* sum_for(const format::Thread& source);
  format::Ref add_function(format::Thread& sum, const format::Function& source);
  bool add_nodes(format::Thread& sum, const format::Thread& source);
  bool add_node(format::Thread& sum, format::Node& source);
  bool add_site(format::Thread& sum, format::Ref source, format::Ref source_node);
  bool add_sizes(format::Site& sum, const format::Site& source);
  bool add_time(format::Thread& sum, const format::Thread& source);
  format::Ref add_frame(format::Thread& sum, const format::StackFrame& source);
  bool add_wait(format::Thread& sum, const format::Wait& source);

  // The record of that id, which `fill` prepares and publishes if it is new. None for want of room.
  template <class Record, class Fill>
  format::Ref find_or_make(uint64_t id, size_t trailing_bytes, Fill fill) {
    if (const format::Ref known = made_.find(id)) return known;
    const auto record = arena_.place<Record>(trailing_bytes);
    if (!record) return 0;
    fill(record);
    return made_.put(id, record.ref) ? record.ref : 0;
  }

  Arena& arena_;
  const uint32_t round_;
  format::Ref sums_ = 0;
  uint32_t name_count_ = 0;
  IdMap<format::Ref> made_;
};

// Frees a thread that has been added to the sums, or a sum that is done with. It must have no event pages.
void free_thread(format::Ref thread);
void free_time_records(const format::Thread& thread);

}  // namespace hperf::agent
