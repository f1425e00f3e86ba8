// Collects the calling thread's machine frames, for allocations, samples and waits alike. Only those within the
// innermost open call are needed, since that call's node gives the rest of the path.
#pragma once

#include <ucontext.h>

#include <bit>
#include <span>

#include "agent/calls/thread_calls.h"
#include "agent/stacks/stack_cache.h"
#include "agent/unwind/stack_walker.h"

namespace hperf::agent {

struct CapturedStack {
  std::span<const format::CodeAddress> frames;  // return addresses, innermost first
  format::Node* node;                           // of the open call that they lead to, or the tree's root
  bool is_cut;
  uint64_t hash;  // of all three
};

class StackCapture {
 public:
  void start(ThreadCalls& calls, StackWalker& walker) {
    calls_ = &calls;
    walker_ = &walker;
  }

  // The record that `make(stack)` gives for the stack of `caller`. It is asked once for each stack that `cache` keeps.
  template <class Make>
  [[gnu::always_inline]] format::Ref find(StackCache& cache, const Registers& caller, Make make) {
    const StackCache::Search search = search_in(cache, caller);
    if (search.record != 0) [[likely]]
      return search.record;
    return remember(cache, search, make(up_to_open_call(caller)));
  }

  // The same for the innermost `count` frames, whatever calls are open.
  template <class Make>
  format::Ref find_innermost(StackCache& cache, const Registers& caller, uint32_t count, Make make) {
    const StackCache::Search search = search_in(cache, caller);
    return search.record != 0 ? search.record : remember(cache, search, make(innermost(caller, count)));
  }

  // For the `make` of `find`: the stack with format::kFramesOffPath, if there are any.
  CapturedStack with_frames_off_path(const CapturedStack& stack);

  // From a signal handler. It changes no open call, and waits for no lock.
  CapturedStack of_interrupted(const ucontext_t& context);

 private:
  [[gnu::always_inline]] StackCache::Search search_in(const StackCache& cache, const Registers& caller) {
    const ShadowFrame& top = *tls.top;
    first_frame_pointer_ = caller.fp;
    walker_->begin(caller.sp);
    // The epoch changes whenever code may have been unloaded.
    const uint64_t place = mix(g_epoch.value, std::rotl(caller.sp, 32) ^ caller.ip);
    const uint64_t call =
        mix(std::rotl(top.limit, 32) ^ top.call_site, reinterpret_cast<uintptr_t>(top.node) * kOddFactor);
    return cache.find(place + call);
  }
  format::Ref remember(StackCache& cache, const StackCache::Search& failed, format::Ref record);

  CapturedStack up_to_open_call(const Registers& caller);
  CapturedStack innermost(const Registers& caller, uint32_t count);
  void begin_walk();
  // Adds the frame, and makes it its caller. False at the end.
  bool add_and_step(Registers& frame, const FrameRule& rule);
  bool reaches(const ShadowFrame*& open, const Registers& callee, const Registers& caller, const FrameRule& rule) const;
  bool cross_generated_code(Registers& frame);
  bool pass_open_calls(const ShadowFrame*& open, const Registers& caller) const;
  void note_words_read(const Registers& callee, const Registers& caller, const FrameRule& rule);
  CapturedStack result(format::Node* node, bool is_whole) const;

  ThreadCalls* calls_;
  StackWalker* walker_;
  uintptr_t first_frame_pointer_;  // here it has an address, like the saved ones

  // Of the latest walk.
  bool repeatable_;
  Registers last_caller_;
  uint32_t frame_count_;
  uint32_t word_count_;
  const uintptr_t* unused_frame_pointer_;  // where it was read, unless a step has depended on it already
  format::CodeAddress frames_[format::kMaxSiteFrames];
  StackWord words_[2 * format::kMaxSiteFrames];
};

}  // namespace hperf::agent
