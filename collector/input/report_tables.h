#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "collector/input/json_stream.h"
#include "collector/input/report.h"

namespace hperf {

// The shortest and longest call of each row of the tree, or -1.
struct Extremes {
  std::vector<int64_t> min_ns;
  std::vector<int64_t> max_ns;
};

Extremes read_tree(JsonStream& stream, bool raw, Report& report);

// The curve's times are left as offsets from the process's start.
void read_heap(JsonStream& stream, Report& report);

// Checks every index that points from one part of a report into another.
void check_references(const Report& report);

}  // namespace hperf
