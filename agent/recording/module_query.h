// Asks the collector about one of the process's modules: see format/collector_calls.h.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace hperf::agent {

// What it wrote, in private memory that is the caller's. Nothing if it could not run.
std::optional<std::span<char>> query_module(const char* command, uint32_t module_id, const char* argument = nullptr);

}  // namespace hperf::agent
