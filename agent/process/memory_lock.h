// mlockall for the program's memory alone. The agent's would use up `ulimit -l`.
#pragma once

namespace hperf::agent {

int lock_programs_memory(int flags);

}  // namespace hperf::agent
