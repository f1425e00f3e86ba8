// The tables of `hperf top`, as data.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collector/model/profile.h"
#include "collector/text/table.h"

namespace hperf::top {

struct Entry {
  std::string key;  // The same in each interval.
  text::Subject subject;
  std::vector<Value> values;
};

struct Figure {
  std::string title;
  Unit unit = Unit::kCount;
  int importance = 0;
};

struct Listing {
  std::string subject_title;
  std::vector<Figure> figures;
  std::vector<Entry> entries;
};

// Amounts are for each second, and times as shares of the interval. The heap is what is live at the interval's end.
Listing list_functions(const Profile& interval);
Listing list_threads(const Profile& interval);
// With the part of the function's figures, callees included, that came through each.
Listing list_callers(const Profile& interval, const std::string& function_key);

// The whole process, in a line.
std::string describe_totals(const Profile& interval);

}  // namespace hperf::top
