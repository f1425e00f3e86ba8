#include "collector/collect/write_reports.h"

#include <fmt/format.h>

#include <atomic>
#include <unordered_map>

#include "collector/report/report_writer.h"
#include "collector/support/shared_work.h"
#include "collector/totals/profile_thread.h"

namespace hperf::collect {
namespace {

// In records: less work than this is done sooner than a thread starts.
constexpr size_t kWorkWorthAThread = 2000;
constexpr size_t kWorkOfAFile = 200;

}  // namespace

void write_reports(const totals::NamedImage& image, const std::filesystem::path& folder, const Log& log) {
  const capture::Capture& capture = image.capture;
  const std::string_view suffix =
      capture.has(format::kCompress) ? report::kCompressedReportSuffix : report::kReportSuffix;
  std::vector<std::string> names;
  std::unordered_map<uint32_t, int> uses_of_id;
  size_t work = 0;
  for (const capture::CapturedThread& thread : capture.threads) {
    const int use = ++uses_of_id[thread.record.tid];
    names.push_back(
        fmt::format("{}{}.{}{}", capture.image_id, use > 1 ? fmt::format("-{}", use) : "", thread.record.tid, suffix));
    work += kWorkOfAFile + thread.nodes.size() + 2 * thread.events.size();
  }
  std::atomic<size_t> done = 0;
  const std::function<void(size_t)> advance = [&](size_t more) {
    log.show_progress("writing reports", double(done += more) / double(work));
  };
  const report::ReportWriter writer(image.process);
  SharedWork(names.size(), names.size() > 1 && work >= kWorkWorthAThread, [&](size_t which) {
    const ThreadProfile profile = totals::profile_thread(image, which);
    advance(kWorkOfAFile + capture.threads[which].nodes.size());
    writer.write(profile, folder / names[which], advance);
  }).finish();
}

}  // namespace hperf::collect
