// Which site an allocation belongs to: its node in the call tree, and the machine frames up to that node's.
#pragma once

#include <bit>

#include "agent/calls/thread_calls.h"
#include "agent/heap/site_cache.h"
#include "agent/unwind/stack_walker.h"

namespace hperf::agent {

class SiteFinder {
 public:
  // For a new recording.
  static void reset_process();
  void start(Arena& arena, format::Thread& thread, ThreadCalls& calls, StackWalker& walker);
  void clear();

  // `caller` is the frame that called the allocator. None for want of room.
  [[gnu::always_inline]] format::Ref find(const Registers& caller) {
    const ShadowFrame& top = *tls.top;
    first_frame_pointer_ = caller.fp;
    walker_->begin(caller.sp);
    // The epoch changes whenever code may have been unloaded.
    const uint64_t place = mix(g_epoch.value, std::rotl(caller.sp, 32) ^ caller.ip);
    const uint64_t call =
        mix(std::rotl(top.limit, 32) ^ top.call_site, reinterpret_cast<uintptr_t>(top.node) * kOddFactor);
    const SiteCache::Search search = cache_.find(place + call);
    return search.site != 0 ? search.site : unwind(caller, search);
  }

 private:
  format::Ref unwind(const Registers& caller, const SiteCache::Search& failed);
  uint64_t walk(Registers frame);
  void note_words_read(const Registers& callee, const Registers& caller, const FrameRule& rule);
  format::Ref add_site(uint64_t id);

  Arena* arena_;
  format::Thread* thread_;
  ThreadCalls* calls_;
  StackWalker* walker_;
  uintptr_t first_frame_pointer_;  // here it has an address, like the saved ones
  SiteCache cache_;
  IdMap<format::Ref> sites_;
  uint64_t kept_frames_;

  // Of the latest walk.
  bool truncated_;
  bool repeatable_;
  uint32_t frame_count_;
  uint32_t word_count_;
  const uintptr_t* unused_frame_pointer_;  // where it was read, unless a step has depended on it already
  format::CodeAddress frames_[format::kMaxSiteFrames];
  StackWord words_[2 * format::kMaxSiteFrames];
};

}  // namespace hperf::agent
