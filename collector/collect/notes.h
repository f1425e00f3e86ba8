// What the user must know to read an image's reports rightly.
#pragma once

#include <string>
#include <vector>

#include "collector/collect/image.h"

namespace hperf {

struct CounterStatus {
  std::string name;
  bool available = true;  // in at least one thread
  bool multiplexed = false;
  const char* reason = nullptr;  // why some thread lacks it
};

// Those of the header, and then cpu-time.
std::vector<std::string> counter_names(const format::Header& header);
std::vector<CounterStatus> counter_statuses(const Capture& capture);

// For the reports' `notes`.
std::vector<std::string> notes_for(const Image& image);

}  // namespace hperf
