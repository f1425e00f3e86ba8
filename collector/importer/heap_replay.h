#pragma once

#include <vector>

#include "collector/model/thread_profile.h"

namespace hperf::importer {

struct HeapStep {
  const HeapEvent* event;
  ThreadAllocations* heap;  // That of the event's thread.
  Index site;               // Of an allocation.
};

// Goes through all the heap events of a process in order of time, and adds each to its thread's heap.
ProcessHeap replay_heap(std::vector<HeapStep> steps);

}  // namespace hperf::importer
