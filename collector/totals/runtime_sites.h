// Knowledge of allocators, and of the C and C++ runtimes.
#pragma once

#include <cstdint>
#include <span>

#include "collector/totals/named_image.h"

namespace hperf::totals {

bool is_allocator(const symbols::NamedFunction& function);

// Whether the runtime keeps this site's blocks for itself, so that the program could not free them. `frames` are
// innermost first, without the allocator's own.
bool is_runtime_site(const symbols::Symbols& symbols, std::span<const symbols::SourceFrame> frames, int64_t allocs,
                     int64_t leaks);

}  // namespace hperf::totals
