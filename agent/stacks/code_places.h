// The process's format::CodePlaces.
#pragma once

#include <span>

#include "agent/format/stacks.h"

namespace hperf::agent {

// `frames` are innermost first, and those past the limit are left out. None for want of room.
format::Ref code_place_of(std::span<const format::CodeAddress> frames);

}  // namespace hperf::agent
