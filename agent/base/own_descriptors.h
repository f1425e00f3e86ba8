// Opening files without taking a descriptor from the program: it may have none to spare, or another of its threads may
// be counting on the lowest free number.
#pragma once

namespace hperf::agent {

long run_with_own_descriptors(long (*work)(void*), void* argument);

// `work` closes what it opens, returns 0 or more or -errno, and is run again after -EMFILE. It may run in a task that
// lives for microseconds and shares the caller's thread-local data.
template <class Work>
long with_own_descriptors(Work work) {
  return run_with_own_descriptors([](void* argument) -> long { return (*static_cast<Work*>(argument))(); }, &work);
}

}  // namespace hperf::agent
