// Named scopes. A helper, such as a guard's constructor or an interpreter's hook, may open one and return, and another
// may close it. Calls must nest, so such a scope moves out to the helper's caller, and ends when the other returns.
#pragma once

#include <string_view>

#include "agent/calls/thread_calls.h"

namespace hperf::agent {

void enter_scope(ThreadCalls& calls, std::string_view name, std::string_view label, uintptr_t sp, format::Ticks began);
// The quick way, for a scope with no label on a known path. False if it needs enter_scope.
bool enter_known_scope(ThreadCalls& calls, const char* name, uintptr_t sp);
// Then it can end as a call does.
bool is_plain_scope_on_top(const ThreadCalls& calls, const char* name, uintptr_t sp);
void leave_scope(ThreadCalls& calls, std::string_view name, uintptr_t sp, format::Ticks now);
// For a call that returns with other frames above it, or with an ended scope below it.
void leave_among_scopes(ThreadCalls& calls, const ShadowFrame& call, format::Ticks now);

}  // namespace hperf::agent
