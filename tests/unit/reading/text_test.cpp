#include "collector/support/text.h"

#include <gtest/gtest.h>

#include <random>
#include <sstream>

#include "collector/support/units.h"
#include "collector/text/table.h"

namespace hperf {
namespace {

TEST(Units, ThreeDigitsAlsoWhereRoundingChangesTheUnit) {
  EXPECT_EQ(format_duration(999), "999 ns");
  EXPECT_EQ(format_duration(999'600), "1.00 ms");
  EXPECT_EQ(format_duration(9'996), "10.0 us");
  EXPECT_EQ(format_duration(-1'250'000), "-1.25 ms");
  EXPECT_EQ(format_bytes(1536), "1.50 KiB");
  EXPECT_EQ(format_count(INT64_MIN), "-9,223,372,036,854,775,808");
}

TEST(Text, OnlyHarmlessCharactersPass) {
  EXPECT_EQ(printable("größe 名前"), "größe 名前");
  EXPECT_EQ(printable("\x1b[0m\n\xc2\x9b\xff"), "\\x1b[0m\\x0a\\xc2\\x9b\\xff");
  EXPECT_EQ(display_width("a名"), 3U);
}

TEST(Table, DropsTheLeastImportantColumnAndThenShortensNames) {
  text::Table table({{"self"}, {"share", 1}, {"calls", 2}}, "function");
  table.add({{"1.00 ms"}, {"100.0%"}, {"12"}},
            {.name = "outer::Box<long, long>::open_lid", .place = "box.h:7", .brief = "outer::Box<...>::open_lid"});
  const auto printed = [&](size_t width) {
    text::Terminal out(width, false);
    table.print(out);
    return out.text();
  };
  EXPECT_EQ(printed(80),
            "   self   share  calls  function\n1.00 ms  100.0%     12  outer::Box<long, long>::open_lid  box.h:7\n");
  EXPECT_EQ(printed(41), "   self  calls  function\n1.00 ms     12  outer::Box<...>::open_lid\n");
  EXPECT_EQ(printed(40), "   self  calls  function\n1.00 ms     12  …Box<...>::open_lid\n");
}

TEST(Table, FitsAnyWidthWithAnyText) {
  std::mt19937 random(1);
  const auto text = [&](size_t longest) {
    const char* pieces[] = {"a", "::", "名", "é", "\x1b", "\xff", " ", "\n", "<"};
    std::string result;
    for (size_t count = random() % longest; count > 0; --count) result += pieces[random() % std::size(pieces)];
    return result;
  };
  for (int trial = 0; trial < 300; ++trial) {
    text::Table table({{"one"}, {"two", 1}, {"label", 2, true}}, "name");
    for (int row = 0; row < 4; ++row)
      table.add({text(9), text(9), text(60)}, {text(90), text(20), std::string(random() % 90, ' '), " *"});
    text::Terminal out(40 + random() % 80, false);
    table.print(out);
    std::istringstream lines(out.text());
    int count = 0;
    for (std::string line; std::getline(lines, line); ++count) {
      ASSERT_LE(display_width(line), out.width()) << line;
      ASSERT_EQ(printable(line), line);
    }
    ASSERT_EQ(count, 5);
  }
}

TEST(Terminal, WrapsUnderItsLead) {
  text::Terminal out(20, false);
  out.paragraph("one two three four five", text::Style::kPlain, "Note  ");
  EXPECT_EQ(out.text(), "Note  one two three\n      four five\n");
}

}  // namespace
}  // namespace hperf
