// The public header's types, without the program's side of it.
#pragma once

#define HPERF_BUILDING_AGENT
#include <hperf/probe.h>
