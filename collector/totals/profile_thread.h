// From a recording to the model.
#pragma once

#include <cstddef>

#include "collector/model/thread_profile.h"
#include "collector/totals/named_image.h"

namespace hperf::totals {

// Of one of `image.capture.threads`. The first also gets the heap's curve and the ticks. Any thread may call it.
ThreadProfile profile_thread(const NamedImage& image, size_t which);

}  // namespace hperf::totals
