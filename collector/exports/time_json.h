// The parts of the commands' JSON that tell of CPU time and waits.
#pragma once

#include "collector/analysis/hot_lines.h"
#include "collector/analysis/waits.h"
#include "collector/exports/json_document.h"

namespace hperf::exports {

OrderedJson cpu_json(const Profile& profile);
OrderedJson lines_json(const Profile& profile, const std::vector<analysis::HotLine>& lines);
OrderedJson causes_json(const Profile& profile, const std::vector<analysis::BlamedPlace>& causes);
// Its running, pre-empted and blocked time.
OrderedJson life_json(const Thread& thread);

}  // namespace hperf::exports
