#include "collector/symbols/names.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "collector/symbols/shown_name.h"

namespace hperf::symbols {
namespace {

using testing::ElementsAre;

TEST(Names, TemplateArgumentsAreElidedOnlyPastTheLimit) {
  const std::string fits = "A<" + std::string(kMaxNameBytes - 6, 'x') + ">::f";
  EXPECT_EQ(short_name(fits), fits);
  EXPECT_EQ(short_name(fits + "g"), "A<...>::fg");
  const std::string wide(200, 'x');
  EXPECT_EQ(short_name("A<B<" + wide + ", ((1)>(2)), (1)<(2)> >::operator<< <int>"), "A<...>::operator<< <...>");
  EXPECT_EQ(short_name("A<&B::operator>, " + wide + ">::operator><int>"), "A<...>::operator><...>");
  EXPECT_EQ(short_name("cooperator<" + wide + ">"), "cooperator<...>");
}

TEST(Names, ALocalEntityLosesTheParametersAndQualifiersOfItsFunction) {
  EXPECT_EQ(short_name("A::run(int) const &::{lambda(char)#1}::operator()"), "A::run::{lambda(char)#1}::operator()");
  EXPECT_EQ(short_name("run[abi:cxx11](int)::'lambda0'(char)::operator()"), "run::'lambda0'(char)::operator()");
}

TEST(Names, TemplateArgumentsAreToldFromOtherAngleBrackets) {
  const std::pair<const char*, const char*> cases[] = {
      {"ns::Walker<Pair<int, long> >::walk<char>", "ns::Walker::walk"},
      {"A<int>::operator<< <int>", "A::operator<<"},
      {"A<int>::operator<<int>", "A::operator<"},
      {"A<int>::operator<=>", "A::operator<=>"},
      {"A<&B::operator> >::operator->", "A::operator->"},
      {"f::{lambda(Box<int>)#1}::operator()", "f::{lambda(Box)#1}::operator()"},
      {"<Vec<T> as Drop>::drop", "<Vec<T> as Drop>::drop"},
      {"core::num::<impl u8>::pow", "core::num::<impl u8>::pow"},
      {"core::ptr::drop_in_place::<fn(u8) -> Vec<u8>>", "core::ptr::drop_in_place"},
      {"while a < b", "while a < b"},
  };
  for (const auto& [name, bare] : cases) EXPECT_EQ(without_template_arguments(name), bare);
}

TEST(Names, ScopesEndOutsideBracketsAndConversions) {
  EXPECT_THAT(scopes_of("ns::Walker<a::b>::walk(c::d)"), ElementsAre("ns", "Walker<a::b>", "walk(c::d)"));
  EXPECT_THAT(scopes_of("Path::operator std::string"), ElementsAre("Path", "operator std::string"));
  EXPECT_THAT(scopes_of("A::operator()::{lambda(a::b)#1}::operator()"),
              ElementsAre("A", "operator()", "{lambda(a::b)#1}", "operator()"));
  EXPECT_THAT(scopes_of("<a::B as c::D>::run::<e::F>"), ElementsAre("<a::B as c::D>", "run::<e::F>"));
  EXPECT_THAT(scopes_of("this :: that"), ElementsAre("this :: that"));
}

TEST(Names, OnlyALambdasBodyIsALambda) {
  EXPECT_TRUE(is_lambda("A::operator bool::{lambda(auto:1)#1}::operator()<int>"));
  for (const char* name : {"f::{lambda()#1}::~{lambda}", "f::$_0::operator()::Local::operator()",
                           "std::function<f::{lambda()#1}>::operator()"}) {
    EXPECT_FALSE(is_lambda(name)) << name;
  }
}

TEST(Names, EveryShortenedFormLeadsBack) {
  const std::string name = "library::(anonymous namespace)::version_3::lexer<std::vector<int> >::scan<char>";
  const NameEnds ends = ends_of(name);
  EXPECT_EQ(ends.with_class, "lexer::scan");
  EXPECT_EQ(ends.alone, "scan");
  EXPECT_TRUE(spells_end(ends.with_class, name));
  EXPECT_TRUE(spells_end("library::version_3::lexer::scan", name));
  EXPECT_FALSE(spells_end("exer::scan", name));
  for (const char* text : {"…lexer<...>::scan<...>", "library::…scan<...>", "library::(anon…"}) {
    EXPECT_TRUE(spells(text, name)) << text;
  }
  EXPECT_FALSE(spells("…parse", name));
  EXPECT_FALSE(spells("ab…bc", "abc"));
  EXPECT_TRUE(spells("two\\x0alines", "two\nlines"));
}

TEST(Names, BracketsInAnyOrderLoseNoScopeAndLengthenNoName) {
  std::mt19937 random(1);
  const char* parts[] = {"<", ">", "(", ")", "operator", "::", "a", "#", "[abi:", "]", " const", "-", ","};
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    for (size_t count = random() % 12; count > 0; --count) text += parts[random() % std::size(parts)];
    EXPECT_LE(short_name(text).size(), text.size()) << text;
    EXPECT_TRUE(spells(with_elided_template_arguments(text), text)) << text;
    std::string joined;
    for (const std::string_view scope : scopes_of(text)) joined.append(scope).append("::");
    EXPECT_EQ(joined, text + "::");
  }
}

}  // namespace
}  // namespace hperf::symbols
