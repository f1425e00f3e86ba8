#include "collector/symbols/filter.h"

#include <gtest/gtest.h>

namespace hperf::symbols {
namespace {

using Texts = std::vector<std::string>;

Texts split(std::string_view list) {
  Texts texts;
  for (const Pattern& pattern : parse_patterns(list)) texts.push_back(pattern.text());
  return texts;
}

NamedFunction lookup() {
  NamedFunction function;
  function.name = "file::Map<int, long>::operator[]";
  function.signature = function.name + "(Key const&)";
  function.definition = {"/home/me/src/util/map.h", 3};
  function.module = "/home/me/libstore.so.1";
  return function;
}

TEST(Filter, CommasWithinBracketsDoNotSplit) {
  EXPECT_EQ(split(" a , Map<int, long>::*,f(int, int),,"), (Texts{"a", "Map<int, long>::*", "f(int, int)"}));
  EXPECT_EQ(split("operator<,operator>,A::operator(),b"), (Texts{"operator<", "operator>", "A::operator()", "b"}));
  EXPECT_EQ(split("Map<*,main"), (Texts{"Map<*", "main"}));
  EXPECT_EQ(split("parse(*,main"), (Texts{"parse(*", "main"}));
}

TEST(Filter, PatternsThatMatch) {
  for (const char* text : {"file::*", "file::Map<int, long>::operator[]", "file::Map::operator*", "*(Key const&)",
                           "file:map.h", "file:util/*", "file:./src/*.h", "file:/home/*", "module:libstore*",
                           "file::Map<...>::operator[]", "…operator[]", "file::Map<int, long>::operator[] (map.h:3)"}) {
    EXPECT_TRUE(Pattern(text).matches(lookup())) << text;
  }
}

TEST(Filter, PatternsThatDoNot) {
  for (const char* text : {"Map*", "*Key*", "FILE::*", "file:ap.h", "file:/src/*", "module:map.h", "module:store*"}) {
    EXPECT_FALSE(Pattern(text).matches(lookup())) << text;
  }
  EXPECT_FALSE(Pattern("file:*").matches(NamedFunction()));
}

TEST(Filter, ExcludeWinsAndAnIncludeListExcludesTheRest) {
  const auto excludes = [](const char* include, const char* exclude) {
    return Filter{parse_patterns(include), parse_patterns(exclude)}.excludes(lookup());
  };
  EXPECT_FALSE(excludes("", "main"));
  EXPECT_FALSE(excludes("main,file:map.h", ""));
  EXPECT_TRUE(excludes("main", ""));
  EXPECT_TRUE(excludes("file:map.h", "file::*"));
}

}  // namespace
}  // namespace hperf::symbols
