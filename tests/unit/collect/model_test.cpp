// A recording gives the same profile directly as through its reports.
#include <gtest/gtest.h>

#include "collector/analysis/selection.h"
#include "collector/collect/write_reports.h"
#include "collector/exports/exports.h"
#include "collector/exports/json_output.h"
#include "collector/input/load.h"
#include "collector/support/folder.h"
#include "collector/support/line_file.h"
#include "collector/support/text.h"
#include "tests/unit/collect/recording_builder.h"
#include "tests/unit/collect/report_check.h"

namespace hperf {
namespace {

// Everything that can be shown of it, with the timeline.
std::string contents_of(Profile profile) {
  const ScratchFolder folder;
  OutputFile out(folder.path() / "out");
  out.write(exports::summary_json(profile, analysis::select_functions(profile, {})));
  exports::write_heap_json(profile, analysis::group_sites(profile, analysis::Grouping::kPath), {}, out);
  const Index deeper = add_marker(profile, "[deeper]");
  for (const exports::ExportFormat& format : exports::export_formats()) {
    if (!format.binary) format.write({profile, path_metrics(profile)[0], 100, deeper}, out);
  }
  out.commit();
  return join(read_lines(folder.path() / "out"), "\n");
}

TEST(Model, ARecordingGivesTheProfileThatItsReportsGive) {
  const ScratchFolder recordings, reports;
  capture::RecordingReader file(recordings.write("input", sample_recording()));
  const Log log(format::LogLevel::kOff);
  const totals::NamedImage image(capture::take_capture(file, {}), log);
  collect::write_reports(image, reports.path(), log);
  std::vector<std::filesystem::path> files;
  for (const std::string& name : names_in(reports.path())) files.push_back(reports.path() / name);
  std::sort(files.begin(), files.end());

  std::vector<std::string> seen;
  for (const bool raw : {false, true}) {
    const input::LoadOptions options{.raw = raw, .timelines = true, .thread_trees = true};
    const Profile direct = input::load_image(image, options);
    ASSERT_TRUE(direct.heap);
    EXPECT_FALSE(direct.heap->sites.empty());
    EXPECT_FALSE(direct.threads.at(0).timeline.calls.empty());
    EXPECT_EQ(seen.emplace_back(contents_of(direct)), contents_of(input::load_reports(files, options)));
  }
  EXPECT_NE(seen[0], seen[1]);
}

}  // namespace
}  // namespace hperf
