#pragma once

#include <cstddef>
#include <vector>

#include "collector/model/profile.h"

namespace hperf::page {

// What a page holds at most, over all threads, so that it opens quickly. No total depends on these.
struct PageBudget {
  size_t calls = 1'200'000;
  size_t heap_events = 600'000;
  size_t thread_paths = 1'000'000;
  size_t samples = 300'000;
  size_t waits = 200'000;
  size_t site_steps = 200'000;
};

// Each timeline keeps its longest calls and waits and an even choice of its samples, and short timelines stay whole.
// The least busy threads lose their trees. Heap events are of use only if they are all there, so they all stay or all
// go.
void fit_threads(std::vector<Thread>& threads, const PageBudget& budget);

// The same, but only once the budget is passed by far, so that it is cheap to call after each report that is loaded.
void bound_threads(std::vector<Thread>& threads, const PageBudget& budget);

}  // namespace hperf::page
