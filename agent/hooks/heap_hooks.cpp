#include "agent/hooks/heap_hooks.h"

#include <dlfcn.h>
#include <sys/auxv.h>

#include "agent/base/own_mappings.h"
#include "agent/heap/allocator.h"
#include "agent/hooks/slow_path.h"
#include "agent/unwind/libunwind_rules.h"

namespace hperf::agent {
namespace {

bool settled;

bool is_in_libc_or_loader(uintptr_t address) {
  dl_find_object caller, libc;
  if (_dl_find_object(reinterpret_cast<void*>(address), &caller) != 0 ||
      _dl_find_object(reinterpret_cast<void*>(&getauxval), &libc) != 0)
    return true;
  return caller.dlfo_link_map == libc.dlfo_link_map ||
         reinterpret_cast<uintptr_t>(caller.dlfo_map_start) == getauxval(AT_BASE);
}

// Libraries' constructors run before the agent's, and their allocations deserve stacks too.
[[gnu::noinline]] void settle(uintptr_t caller) {
  store_relaxed(g_has_known_blocks, true);
  if (!g_image.sees_allocator) {  // the allocator ahead of ours has proved to call on
    atomic_or(header().flags, format::kHeapRecorded);
    __atomic_fetch_and(&header().notes, ~format::kOwnAllocator, __ATOMIC_RELAXED);
  } else if (!is_libunwind_loaded() && (header().notes & format::kNoUnwinder) == 0 && !system_calls_forbidden()) {
    if (is_in_libc_or_loader(caller)) return;
    prepare_unwinder();
  }
  store_release(settled, true);
}

// With some blocks unknown, leaks and the peak would be wrong, so the heap is missing as a whole.
[[gnu::cold]] void give_up_heap() {
  g_settings.heap = false;
  store_relaxed(g_image.records_heap, false);
  add_note(format::kHeapGaveWay);
  __atomic_fetch_and(&header().flags, ~format::kHeapRecorded, __ATOMIC_RELAXED);
  g_blocks.release_all();
}

[[gnu::always_inline]] inline void add_block(const AgentWork& thread, BlockKey key, size_t size,
                                             const Registers& caller) {
  if (!is_enabled()) return;
  if (!load_acquire(settled)) [[unlikely]]
    settle(caller.ip);
  if (!thread->heap.add_block(key, size, caller)) [[unlikely]]
    give_up_heap();
}

}  // namespace

void note_allocation(const void* address, size_t size, const Registers& caller, bool from_pool) {
  const AgentWork thread(AgentWork::kHeap);
  if (thread && g_image.records_heap) add_block(thread, block_key(address, from_pool), size, caller);
}

void note_free(const void* address, bool from_pool) {
  const AgentWork thread(AgentWork::kHeap);
  if (!thread || !g_image.records_heap) return;
  const BlockKey key = block_key(address, from_pool);
  thread->heap.end_block(key, g_blocks.take(key));
}

Block begin_reallocation(const void* address) {
  ++open_reallocations;
  const AgentWork thread(AgentWork::kHeap);
  return thread && g_image.records_heap ? g_blocks.take(block_key(address, false)) : Block{};
}

void end_reallocation(const void* address, Block block, const void* result, size_t size, const Registers& caller) {
  const AgentWork thread(AgentWork::kHeap);
  --open_reallocations;
  if (!thread || !g_image.records_heap) return;
  const BlockKey key = block_key(address, false);
  if (result == nullptr && size != 0) {
    if (Block replaced; block.site != 0) g_blocks.insert(key, block, replaced);
    return;
  }
  thread->heap.end_block(key, block);
  if (result != nullptr) add_block(thread, block_key(result, false), size, caller);
}

bool give_way_to(size_t size) {
  const AgentWork thread(AgentWork::kHeap);
  const size_t table_bytes = BlockTable::mapped_bytes();
  if (!thread || !g_image.records_heap || table_bytes == 0 || !has_address_space_limit()) return false;
  if (size > table_bytes) {
    void* rest = map_anonymous(size - table_bytes);
    if (rest == nullptr) return false;
    sys(SYS_munmap, rest, size - table_bytes);
  }
  give_up_heap();
  return true;
}

}  // namespace hperf::agent
