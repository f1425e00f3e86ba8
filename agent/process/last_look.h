// What is found out about the program's memory as its image ends: its resident size, and which blocks are lost.
#pragma once

#include "agent/leaks/thread_roots.h"

namespace hperf::agent {

// The other threads are frozen first. Returns whether there were any, after which nothing may wait for them.
bool take_last_look(StopPoint point);

// An exec may fail, so no thread can be frozen, and only a process that has no other is searched.
void take_last_look_before_exec(StopPoint point);
void forget_last_look();

}  // namespace hperf::agent
