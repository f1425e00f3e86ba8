// Writes the files of docs/report-format.md.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "collector/model/thread_profile.h"

namespace hperf::report {

inline constexpr std::string_view kReportSuffix = ".hperf.json";
inline constexpr std::string_view kCompressedReportSuffix = ".hperf.json.gz";

inline bool has_report_suffix(std::string_view name) {
  return name.ends_with(kReportSuffix) || name.ends_with(kCompressedReportSuffix);
}

// Writes the reports of one image's threads. Any thread may use it.
class ReportWriter {
 public:
  explicit ReportWriter(const Process& process);

  // Needs `play_timeline`. Calls `advance(events)` as it writes them. It replaces no file but a report of the same
  // image, which an interrupted collector wrote. Throws InputError.
  void write(const ThreadProfile& profile, const std::filesystem::path& path,
             const std::function<void(size_t)>& advance) const;

 private:
  std::string process_json_;
};

// These look only at the start of a file, and only know what this writer puts there.
bool is_report_of_image(const std::filesystem::path& path, const std::string& image_id);
bool is_instrumented_report_of_run(const std::filesystem::path& path, const std::string& run_id);

}  // namespace hperf::report
