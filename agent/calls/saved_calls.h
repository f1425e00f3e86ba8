// Open calls, apart from any thread's records: to carry them into a forked child, or over a fiber's pause.
#pragma once

#include <span>
#include <string_view>

#include "agent/calls/thread_calls.h"

namespace hperf::agent {

struct SavedFrame {
  uintptr_t function;
  uintptr_t site;
  uintptr_t limit;
  uintptr_t call_site;
  std::string_view scope_name;  // in the recording; `function` is 0 for a scope
  format::Ticks earlier;        // a paused fiber's call has run this long; else 0
};

// How many of the innermost calls lie on `stack`.
size_t count_calls_within(const ThreadCalls& calls, AddressRange stack);
// Of the innermost `count` calls, saves the outermost that fit.
void save_calls(size_t count, std::span<SavedFrame> saved);
// The same with their time so far, and closes them.
void pause_calls(ThreadCalls& calls, size_t count, std::span<SavedFrame> saved, format::Ticks now);
// Opens them again, as inherited. They have been running again `since`.
void reopen_calls(ThreadCalls& calls, std::span<const SavedFrame> saved, format::Ticks since);

// Without the hooks' share. The frame must be slow.
format::Ticks time_so_far(const ShadowFrame& frame, format::Ticks now);

}  // namespace hperf::agent
