#include "agent/unwind/rule_cache.h"

#include "agent/base/memory.h"
#include "agent/base/readable.h"
#include "agent/platform/cpu.h"
#include "agent/recording/modules.h"
#include "agent/unwind/libunwind_rules.h"

namespace hperf::agent {

FrameRule RuleCache::search(uintptr_t return_address, uint64_t key, Patience patience) {
  Entry* const first = &entries_[first_index(return_address)];
  Entry* spare = first;
  FrameRule rule{};
  for (Entry* entry = first + kProbes; entry-- != first;) {
    if (read(*entry, key, rule)) return rule;
    const uint64_t held = load_relaxed(entry->key);
    if (held == 0 || held / kGenerationStep != key / kGenerationStep) spare = entry;
  }

  rule = {};
  if (!is_within_module(return_address - 1)) return rule;  // generated code comes and goes
  const uint32_t module_id = module_id_at(return_address - 1, patience);
  const Locked locked(lock_, patience);
  // libunwind makes system calls.
  if (locked && module_id != 0 && is_libunwind_loaded() && !system_calls_forbidden()) {
    if (patience == Patience::kMicroseconds && may_have_interrupted_libunwind())
      return {.module_id = uint16_t(module_id)};
    rule = derive_frame_rule(return_address - 1);
    if (!rule.can_step() && is_readable({return_address, kSignalReturnBytes}) && is_signal_return(return_address))
      rule.base = FrameRule::Base::kSignalFrame;
  }
  rule.module_id = module_id;
  if (locked && module_id != 0) {
    store_relaxed(spare->key, 0);
    std::atomic_thread_fence(std::memory_order_release);
    spare->rule = rule;
    store_release(spare->key, key);
  }
  return rule;
}

void RuleCache::invalidate() {
  if (atomic_add(generation_, kGenerationStep) != 0) return;
  for (Entry& entry : entries_) store_relaxed(entry.key, 0);  // the generations have gone round
}

// libunwind has a lock of its own, which the thread that held ours may have taken.
void RuleCache::after_fork(bool modules_keep_their_ids) {
  lock_.abandon_if_held();
  if (!modules_keep_their_ids) invalidate();
}

}  // namespace hperf::agent
