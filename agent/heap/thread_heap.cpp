#include "agent/heap/thread_heap.h"

#include "agent/heap/mapping_table.h"
#include "agent/heap/resident_size.h"
#include "agent/recording/recording_clock.h"

namespace hperf::agent {

void ThreadHeap::reset_process() {
  SiteFinder::reset_process();
  SiteHistory::reset_process();
  LiveTotal::reset_process();
  g_blocks.forget_all();
  g_mappings.after_fork();
  forget_resident_readings();
}

void ThreadHeap::start(Arena& arena, format::Thread& thread, ThreadCalls& calls, StackCapture& capture) {
  arena_ = &arena;
  thread_ = &thread;
  thread_ref_ = ref_of(&thread);
  calls_ = &calls;
  total_ = {};
  last_block_ = 0;
  sites_.start(arena, thread, capture);
  history_.start(arena, thread);
}

void ThreadHeap::end() {
  total_.end();
  sites_.clear();
  history_.clear();
}

void ThreadHeap::add_mapping(AddressRange range, const Registers& caller) {
  const format::Ref site = sites_.find_for_mapping(caller);
  if (site == 0) atomic_add(header().memory.lost_mappings, 1);
  g_mappings.add(range, MappingUse::kProgram, site);
  read_resident_size(g_clock.now(), load_relaxed(header().heap.live_bytes), 0);
}

void ThreadHeap::count_lost_allocation() {
  add_note(format::kOutOfRoom);
  atomic_add(header().lost_heap_events, 1);
}

void ThreadHeap::end_replaced_block(BlockKey key, Block block) {
  last_block_ = 0;
  end_block(key, block);
}

void ThreadHeap::add_to_timeline(format::EventKind kind, BlockKey key, uint64_t size) {
  calls_->events.add_heap_event(kind, calls_->stack.depth(), {g_clock.now(), format::address_of(key), size});
}

void ThreadHeap::count_first_sizes(format::Site& site, uint32_t size_class) {
  if (site.allocs == 0) {
    site.first_size_class = size_class;
  } else if ((site.other_sizes = arena_->place<format::SizeCounts>().ref) != 0) {
    ++record_at<format::SizeCounts>(site.other_sizes)->blocks[size_class];
  }
}

}  // namespace hperf::agent
