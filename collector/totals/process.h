// The parts of a thread's profile that describe its image.
#pragma once

#include <vector>

#include "collector/model/profile.h"
#include "collector/totals/named_image.h"

namespace hperf::totals {

Process describe_process(const NamedImage& image);
std::vector<HeapSample> heap_curve(const capture::Capture& capture);
std::vector<Tick> ticks_of(const capture::Capture& capture);

}  // namespace hperf::totals
