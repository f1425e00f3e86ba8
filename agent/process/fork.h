// A forked child leaves its parent's records alone, and carries on from the open calls in a recording of its own.
#pragma once

namespace hperf::agent {

// For code that needs no context but must not mistake the parent's recording for its own. It may be called inside the
// agent.
void notice_fork();
// For the child handler of pthread_atfork.
void on_forked();

}  // namespace hperf::agent
