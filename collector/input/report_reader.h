#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "collector/input/allowance.h"
#include "collector/input/launches.h"
#include "collector/input/load.h"
#include "collector/input/report.h"

namespace hperf {

// Reads and checks one file. Its events are skipped unless they are wanted or needed. Throws InputError.
Report read_report(const std::filesystem::path& path, const LoadOptions& options, MemoryAllowance& memory);

struct ReportIdentity {
  std::string run_id;  // Empty for plain hperf.
  std::optional<int64_t> run_start_ns;
  bool snapshot = false;
  Launch launch;  // As if its process were the only one.
};

// Reads no further than it must to tell which run a file belongs to. Gives nothing for an unreadable file.
std::optional<ReportIdentity> identify_report(const std::filesystem::path& path);

}  // namespace hperf
