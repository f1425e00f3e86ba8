// What a reader must know about the names of one program or library.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "collector/symbols/binary.h"

namespace hperf::symbols {

struct SeenFunction {
  const Symbol* symbol;  // null if it has none
  std::string_view name;
  bool system;
  bool instrumented;
};

void add_notes(const Binary& binary, const std::vector<SeenFunction>& seen, std::vector<std::string>& notes);

}  // namespace hperf::symbols
