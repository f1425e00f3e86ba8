#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "collector/report/allowance.h"
#include "collector/report/report.h"

namespace hperf::report {

struct ReadOptions {
  bool raw = false;       // Take the times that have the profiler's own cost in them.
  bool timeline = false;  // Otherwise the events of a file that has totals are skipped.
};

// Reads and checks one file. Throws InputError.
Report read_report(const std::filesystem::path& path, ReadOptions options, MemoryAllowance& memory);

struct ReportIdentity {
  std::string run_id;  // Empty for plain hperf.
  bool snapshot = false;
  std::optional<Process> process;  // Only if it says when its run began.
};

// Reads no further than it must to tell which run a file belongs to. Gives nothing for an unreadable file.
std::optional<ReportIdentity> identify_report(const std::filesystem::path& path);

}  // namespace hperf::report
