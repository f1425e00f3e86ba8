// Damaged recordings, and what may lie beside them.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/file.h>

#include <cstring>
#include <random>
#include <set>

#include "collector/collect/abandoned.h"
#include "collector/collect/collect.h"
#include "collector/support/folder.h"
#include "tests/unit/collect/recording_builder.h"
#include "tests/unit/collect/report_check.h"

namespace hperf {
namespace {

using Names = std::set<std::string>;

constexpr char kRecording[] = "app.hperf.rec";
constexpr char kReport[] = "app.2147483632.hperf.json";

Names listing(const ScratchFolder& folder) {
  const std::vector<std::string> names = names_in(folder.path());
  return {names.begin(), names.end()};
}

bool is_refused(std::string_view recording) {
  try {
    return checked_reports(recording).empty();
  } catch (const InputError&) {
    return true;
  }
}

TEST(Damage, ChangedWordsAreRefusedOrGiveValidReports) {
  const std::string sample = sample_recording();
  std::vector<size_t> used_words;
  for (size_t at = 0; at < sample.size(); at += 4) {
    if (sample.substr(at / 16 * 16, 16) != std::string(16, '\0')) used_words.push_back(at);
  }
  constexpr int kRounds = 600;
  int refused = 0;
  for (int seed = 0; seed < kRounds; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::string bytes = sample;
    for (size_t changes = 1 + random() % 12; changes > 0; --changes) {
      const uint64_t choices[] = {0, 1, UINT32_MAX, 1U << 31, random(), random() % (sample.size() / format::kUnit)};
      const auto word = uint32_t(choices[random() % std::size(choices)]);
      std::memcpy(&bytes[used_words[random() % used_words.size()]], &word, sizeof word);
    }
    ASSERT_NO_THROW(refused += is_refused(bytes));
  }
  EXPECT_LT(refused, kRounds / 2);
}

TEST(Damage, ACutRecordingIsRefusedOrSaysSo) {
  const std::string sample = sample_recording();
  for (size_t size = 0; size + 200 < sample.size(); size += 251) {
    const std::string_view cut(sample.data(), size);
    if (is_refused(cut)) continue;
    EXPECT_NE(checked_reports(cut)[0]["process"]["notes"].dump().find("damaged"), std::string::npos) << size;
  }
}

TEST(Damage, ACircularListCountsEachRecordOnce) {
  RecordingBuilder builder;
  format::Node& node = builder.add_node(nullptr, "main", 3, 300);
  node.previous = node.parent = builder.ref_of(&node);
  EXPECT_EQ(checked_reports(builder.bytes())[0]["tree"]["calls"].dump(), "[3]");
}

TEST(Damage, AnImageIdCannotLeaveTheFolder) {
  RecordingBuilder builder;
  builder.header().image_id = builder.add_text("../app");
  EXPECT_TRUE(is_refused(builder.bytes()));
}

TEST(Abandoned, FinishingAgainReplacesWhatAnInterruptedCollectorLeft) {
  const ScratchFolder folder;
  folder.write(kRecording, RecordingBuilder(5000).bytes());
  collect::finish_abandoned_recordings(folder.path());
  folder.write(std::string(kReport) + ".part", "{");
  folder.write(kRecording, RecordingBuilder(9000).bytes());
  collect::finish_abandoned_recordings(folder.path());
  EXPECT_EQ(listing(folder), Names{kReport});
  EXPECT_NE(start_of_file(folder.path() / kReport).find(R"("nsec":9000)"), std::string::npos);
}

TEST(Abandoned, ALockedRecordingIsLeftAlone) {
  const ScratchFolder folder;
  const Descriptor owner(open(folder.write(kRecording, RecordingBuilder().bytes()).c_str(), O_RDONLY));
  ASSERT_EQ(flock(owner.get(), LOCK_EX), 0);
  collect::finish_abandoned_recordings(folder.path());
  EXPECT_EQ(listing(folder), Names{kRecording});
}

TEST(Abandoned, AReferenceIsFollowedAndRemoved) {
  const ScratchFolder run, local;
  run.write("app.hperf.ref", local.write(kRecording, RecordingBuilder().bytes()).native());
  collect::finish_abandoned_recordings(run.path());
  EXPECT_EQ(listing(run), Names{kReport});
  EXPECT_EQ(listing(local), Names{});
}

TEST(Abandoned, AReferenceOfAnotherUserOrImageIsRefused) {
  const ScratchFolder folder;
  const std::filesystem::path reference = folder.write("app.hperf.ref", "/local/app.hperf.rec");
  EXPECT_EQ(capture::read_reference(reference, geteuid()), "/local/app.hperf.rec");
  EXPECT_THROW(capture::read_reference(reference, geteuid() + 1), InputError);
  EXPECT_THROW(capture::read_reference(folder.write("other.hperf.ref", "/local/app.hperf.rec"), geteuid()), InputError);
}

TEST(Collect, AFileInAReportsPlaceStaysAndSoDoesTheRecording) {
  const ScratchFolder folder;
  folder.write(kReport, "my notes");
  EXPECT_EQ(collect::collect_recording(folder.write(kRecording, RecordingBuilder().bytes()), false), kExitBadInput);
  EXPECT_EQ(listing(folder), (Names{kRecording, kReport}));
  EXPECT_EQ(start_of_file(folder.path() / kReport), "my notes");
}

TEST(Collect, AnImageThatHadToBeInstrumentedLeavesNothing) {
  const ScratchFolder folder;
  RecordingBuilder builder;
  builder.header().flags = format::kOnlyIfInstrumented;
  EXPECT_EQ(collect::collect_recording(folder.write(kRecording, builder.bytes()), false), kExitDone);
  EXPECT_EQ(listing(folder), Names{});
}

TEST(Collect, RetractTakesReusedIdsAndSparesASimilarImage) {
  const ScratchFolder folder;
  RecordingBuilder own, similar;
  own.add_thread(5);
  own.add_thread(5);
  similar.header().image_id = similar.add_text("app-2");
  collect::collect_recording(folder.write(kRecording, own.bytes()), false);
  collect::collect_recording(folder.write("app-2.hperf.rec", similar.bytes()), false);
  EXPECT_EQ(listing(folder), (Names{kReport, "app.5.hperf.json", "app-2.5.hperf.json", "app-2.2147483632.hperf.json"}));
  collect::retract(folder.path() / kRecording);
  EXPECT_EQ(listing(folder), Names{"app-2.2147483632.hperf.json"});
}

}  // namespace
}  // namespace hperf
