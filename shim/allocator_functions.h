// The further entry points of jemalloc, tcmalloc and mimalloc. The shim exports none of them, since programs look for
// them to learn which allocator they have. Instead, those that the allocator does define are rebound to wrappers.
#pragma once

namespace hperf::agent {

// Once, before the program's own code runs.
void wrap_allocators_own_functions();

}  // namespace hperf::agent
