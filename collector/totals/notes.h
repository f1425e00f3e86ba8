// What the user must know to read an image's reports rightly.
#pragma once

#include <string>
#include <vector>

#include "collector/totals/named_image.h"

namespace hperf::totals {

std::vector<std::string> notes_for(const NamedImage& image);

}  // namespace hperf::totals
