// HPERF_INCLUDE and HPERF_EXCLUDE. The agent knows no names, so the hperf program applies the patterns, once a module.
#pragma once

#include "agent/format/units.h"

namespace hperf::agent {

bool is_filtered_out(format::CodeAddress function);

void filters_after_fork(bool modules_keep_their_ids);

}  // namespace hperf::agent
