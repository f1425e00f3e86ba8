#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <random>
#include <sstream>

#include "collector/analysis/plumbing.h"
#include "collector/exports/exports.h"
#include "collector/exports/json_output.h"
#include "collector/input/load.h"
#include "collector/support/error.h"
#include "collector/text/views.h"

namespace hperf {
namespace {

class Input : public testing::Test {
 protected:
  ~Input() override { unlink(path_.c_str()); }

  Profile load(const std::string& contents, const input::LoadOptions& options) {
    unlink(path_.c_str());
    std::ofstream(path_) << contents;
    return input::load_reports({path_}, options);
  }

  // Gives whether it was read. If so, every view and export must cope with it.
  bool read_or_refuse(const std::string& contents) {
    Profile profile;
    try {
      profile = load(contents, {.timelines = true, .thread_trees = true});
    } catch (const InputError& error) {
      EXPECT_NE(std::string(error.what()).find(path_), std::string::npos) << error.what();
      return false;
    }
    show_everything(profile);
    return true;
  }

  static std::string saved_report() {
    std::filesystem::path largest;
    for (const auto& entry : std::filesystem::directory_iterator(HPERF_SOURCE_DIR "/tests/fixtures/1.0/crash")) {
      if (largest.empty() || entry.file_size() > file_size(largest)) largest = entry.path();
    }
    return (std::stringstream() << std::ifstream(largest).rdbuf()).str();
  }

 private:
  static void show_everything(Profile& profile) {
    text::Terminal out(80, false);
    exports::summary_json(profile, analysis::select_functions(profile, {}));
    text::print_heap(profile, analysis::excuse_leaks(profile, {"lose"}), {.stacks = true, .sizes = true}, out);
    if (!profile.functions.empty())
      text::print_slow_calls(profile, analysis::find_slow_calls(profile, {0}, std::nullopt), {}, out);
    text::print_diff(analysis::diff_profiles({profile}, {profile}), "", "", 0, out);
    const Index deeper = add_marker(profile, "[deeper]");
    OutputFile nowhere("/dev/null");
    for (const exports::ExportFormat& format : exports::export_formats())
      format.write({profile, path_metrics(profile)[0], 3, deeper}, nowhere);
    analysis::hide_plumbing(profile);
    text::print_overview(profile, out);
    text::print_functions(profile, {}, 0, out);
    text::print_threads(profile, {}, 0, out);
    text::print_tree(profile, {.inverted = true}, out);
    text::print_tree(profile, {}, out);
  }

  const std::string path_ = testing::TempDir() + "input-test-" + std::to_string(getpid()) + ".hperf.json";
};

// Replaces some numbers by awkward ones, or some bytes by any.
std::string damage(std::string text, std::mt19937& random) {
  const char* numbers[] = {"0", "1", "3", "-1", "null", "2147483648", "8999999999999999999", "1e300", "0.5", "\"7\""};
  for (unsigned count = 1 + random() % 3; count > 0; --count) {
    const size_t at = text.find_first_of("0123456789", random() % text.size());
    if (at == std::string::npos || random() % 8 == 0) {
      text[random() % text.size()] = static_cast<char>(random());
    } else {
      const size_t start = text.find_last_not_of("0123456789", at) + 1;
      text.replace(start, text.find_first_not_of("0123456789", at) - start, numbers[random() % std::size(numbers)]);
    }
  }
  return text;
}

TEST_F(Input, ADamagedReportIsReadOrRefusedByName) {
  constexpr int kTrials = 500;
  std::string plain = saved_report();
  plain.replace(plain.find("\"tree\""), 6, "\"none\"");
  for (const std::string& whole : {saved_report(), plain}) {
    std::mt19937 random(1);
    int read = 0;
    for (int trial = 0; trial < kTrials; ++trial) read += read_or_refuse(damage(whole, random));
    EXPECT_GT(read, kTrials / 10);
    EXPECT_LT(read, kTrials * 9 / 10);
  }
}

TEST_F(Input, NoPartOfAReportPassesForTheWhole) {
  const std::string whole = saved_report();
  EXPECT_TRUE(read_or_refuse(whole));
  for (size_t size = 0; size <= whole.rfind('}'); size += 1 + size / 200)
    EXPECT_FALSE(read_or_refuse(whole.substr(0, size))) << size;
}

// Events are skipped in blocks, without parsing. Quotes, escapes and brackets may fall anywhere in a block.
TEST_F(Input, SkippingEventsIsNotMisledByTheirText) {
  const char* pieces[] = {
      "\\\\", "\\\"", "]", "[", "}", "{", "plain text that fills whole blocks without a special character in them"};
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::string events = "\"\"";
    for (int event = trial == 0 ? 20000 : 30; event > 0; --event) {
      events += R"(,{"func-name":")";
      for (unsigned count = random() % 5; count > 0; --count)
        events += pieces[std::min<size_t>(random() % 30, std::size(pieces) - 1)];
      events += "\"}";
    }
    const Profile profile =
        load(R"({"filetype":"hperf-report","version":1,"tree":{},"events":[)" + events + R"(],"unique-id":77})", {});
    ASSERT_EQ(profile.threads.at(0).id, 77);
  }
}

}  // namespace
}  // namespace hperf
