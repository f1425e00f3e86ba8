// The parts of a report that are columns.
#pragma once

#include <map>
#include <string>

#include "collector/model/thread_profile.h"
#include "collector/report/json_stream.h"

namespace hperf::report {

// Fills the rows, with either the raw or the corrected costs. Gives the counters' columns by name.
std::map<std::string, CounterColumn> read_tree(JsonStream& stream, bool raw, ThreadProfile& profile);

// The curve's times are left as offsets from the process's start.
void read_heap(JsonStream& stream, ThreadProfile& profile);

// Checks every index that points from one part of a report into another.
void check_references(const ThreadProfile& profile);

}  // namespace hperf::report
