// Whether the process has locked itself in since it started. The collector's path may then lead somewhere else, or
// starting a child may be fatal to the program or to its next child.
#pragma once

namespace hperf::agent {

void note_surroundings();
bool has_new_seccomp_filter();
bool is_confined();
// A new user or root is no obstacle to that.
bool can_start_helper();

}  // namespace hperf::agent
