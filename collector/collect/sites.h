#pragma once

#include <filesystem>
#include <vector>

#include "agent/format/hook_sites.h"

namespace hperf::collect {

// `hperf sites`: see agent/format/collector_calls.h. Throws InputError.
std::vector<format::HookSite> hook_sites_of_chunk(const std::filesystem::path& recording, uint32_t module_id,
                                                  uint64_t address);

}  // namespace hperf::collect
