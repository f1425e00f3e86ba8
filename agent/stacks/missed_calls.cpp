#include "agent/stacks/missed_calls.h"

#include <algorithm>

#include "agent/calls/leaving.h"
#include "agent/calls/saved_calls.h"
#include "agent/platform/call_target.h"
#include "agent/recording/modules.h"

extern "C" void __cyg_profile_func_enter(void* function, void* call_site);

namespace hperf::agent {
namespace {

constexpr size_t kMostMissedCalls = 1024;
// An instrumented function calls the enter hook first, once it has made its frame.
constexpr uintptr_t kLongestPrologue = 160;

// The return address of that call, if it lies before `end`.
uintptr_t find_enter_site(uintptr_t function, uintptr_t end) {
  for (uintptr_t site = function + sizeof(format::CodeUnit); site < std::min(end, function + kLongestPrologue);
       site += sizeof(format::CodeUnit)) {
    if (function_called_before(site, is_within_module) == reinterpret_cast<uintptr_t>(&__cyg_profile_func_enter))
      return site;
  }
  return 0;
}

}  // namespace

void close_calls_at_pause(ThreadCalls& calls, format::Thread& thread) {
  const format::Ticks paused = format::first_pause_after(header(), thread.pause_switches_seen);
  while (!calls.stack.empty()) {
    make_slow(*tls.top);
    tls.top->flags |= kPausedFrame;
    drop_top(calls, paused);
  }
}

void open_missed_calls(ThreadCalls& calls, StackWalker& walker, Registers frame, format::Ticks since) {
  auto* found = allocate_array<SavedFrame>(kMostMissedCalls);
  if (found == nullptr) return;
  size_t first = kMostMissedCalls;
  for (walker.begin(frame.sp); first > 0;) {
    const uintptr_t return_address = frame.ip;
    const FrameRule rule = g_rules.rule_at(return_address, walker.patience());
    if (!walker.step(frame, rule)) break;
    if (rule.base == FrameRule::Base::kSignalFrame) continue;
    const uintptr_t function = return_address - 1 - rule.function_offset;
    if (const uintptr_t site = find_enter_site(function, return_address))
      found[--first] = {function, site, frame.sp | 1, frame.ip};
  }
  reopen_calls(calls, {found + first, found + kMostMissedCalls}, since);
  release_array(found, kMostMissedCalls);
}

}  // namespace hperf::agent
