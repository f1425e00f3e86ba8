#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace hperf::collect {

// The words that `hperf select` writes: see agent/format/collector_calls.h. Throws InputError.
std::vector<uint64_t> filter_module(const std::filesystem::path& recording, uint32_t module_id);

}  // namespace hperf::collect
