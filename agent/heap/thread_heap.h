// One thread's allocations and frees. All of it runs inside the agent.
#pragma once

#include "agent/calls/thread_calls.h"
#include "agent/heap/block_table.h"
#include "agent/heap/live_total.h"
#include "agent/heap/site_finder.h"
#include "agent/heap/site_history.h"

namespace hperf::agent {

class ThreadHeap {
 public:
  // For a new recording.
  static void reset_process();
  void start(Arena& arena, format::Thread& thread, ThreadCalls& calls, StackCapture& capture);
  void end();

  // `caller` is the frame that called the allocator. False if the table of blocks cannot grow.
  bool add_block(BlockKey key, uint64_t size, const Registers& caller);
  // For a block that has been taken from the table, or that was not in it.
  void end_block(BlockKey key, Block block);
  void add_mapping(AddressRange range, const Registers& caller);

 private:
  void count_size(format::Site& site, uint64_t size);
  // `count` is the site's allocations or frees, with this one.
  void add_to_total(format::Ref site, int64_t bytes, uint64_t count);
  void release(Block block, bool temporary);
  void add_event(format::EventKind kind, BlockKey key, uint64_t size);

  Arena* arena_;
  format::Thread* thread_;
  format::Ref thread_ref_;
  ThreadCalls* calls_;
  LiveTotal total_;
  BlockKey last_block_;
  SiteFinder sites_;
  SiteHistory history_;
};

}  // namespace hperf::agent
