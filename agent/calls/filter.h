// HPERF_INCLUDE and HPERF_EXCLUDE. The agent knows no names, so the hperf program applies the patterns, once a module.
#pragma once

#include "agent/format/units.h"

namespace hperf {

bool is_filtered_out(format::CodeAddress function);

// For a new recording, whose modules have new ids.
void forget_filter_ids();

}  // namespace hperf
