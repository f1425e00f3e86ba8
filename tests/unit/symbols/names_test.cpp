#include "collector/symbols/names.h"

#include <gtest/gtest.h>

#include <random>

namespace hperf {
namespace {

TEST(Names, LeaveOutReturnTypeParametersTagsAndCloneMarks) {
  const std::pair<const char*, const char*> cases[] = {
      {"f", "f"},
      {"main.cold", "main"},
      {"scan.constprop.0.isra.0", "scan"},
      {"scan.llvm.123456", "scan"},
      {"main._omp_fn.0", "main._omp_fn"},
      {"_GLOBAL__sub_I_main.cpp", "_GLOBAL__sub_I_main.cpp"},
      {"memcpy@@GLIBC_2.14", "memcpy"},
      {"_Znot_a_name", "_Znot_a_name"},
      {"_Z5parsePKc.part.0", "parse"},
      {"_Z4taskv.resume", "task.resume"},
      {"_ZN2ns6WalkerIiE4walkEv", "ns::Walker<int>::walk"},
      {"_ZNK7DoublerclEi", "Doubler::operator()"},
      {"_Zli3_kby", "operator\"\" _kb"},
      {"_Z3maxIiET_S0_S0_", "max<int>"},
      {"_Z4pickIiEPFvT_Ev", "pick<int>"},
      {"_Z5labelB5cxx11v", "label"},
      {"_ZN12_GLOBAL__N_14stepEv", "(anonymous namespace)::step"},
      {"_ZZ3runiENKUlcE_clEc", "run::{lambda(char)#1}::operator()"},
      {"_ZZNK1A3runEiENKUlvE_clEv", "A::run::{lambda()#1}::operator()"},
      {"_ZZ4mainENK3$_0clEv", "main::$_0::operator()"},
      {"_ZlsIiEvR1AT_", "operator<< <int>"},
      {"_ZNK1AltERKS_", "A::operator<"},
      {"_ZNK1AptEv", "A::operator->"},
      {"_ZNK1AcvbEv", "A::operator bool"},
      {"_Znam", "operator new[]"},
      {"_ZNSt8functionIFviEEclEi", "std::function<void (int)>::operator()"},
      {"_ZThn8_N1B3runEv", "non-virtual thunk to B::run"},
  };
  for (const auto& [symbol, name] : cases) EXPECT_EQ(demangle(symbol).name, name) << symbol;
}

TEST(Names, SignatureIsWhole) {
  EXPECT_EQ(demangle("_ZNK7DoublerclEi.isra.0").signature, "Doubler::operator()(int) const");
  EXPECT_EQ(demangle("_Z3maxIiET_S0_S0_").signature, "int max<int>(int, int)");
  EXPECT_EQ(demangle("f").signature, "f");
}

TEST(Names, TemplateArgumentsAreElidedOnlyPastTheLimit) {
  const std::string fits = "A<" + std::string(kMaxNameBytes - 6, 'x') + ">::f";
  EXPECT_EQ(short_name(fits), fits);
  EXPECT_EQ(short_name(fits + "g"), "A<...>::fg");
  const std::string wide(200, 'x');
  EXPECT_EQ(short_name("A<B<" + wide + ", ((1)>(2)), (1)<(2)> >::operator<< <int>"), "A<...>::operator<< <...>");
  EXPECT_EQ(short_name("A<&B::operator>, " + wide + ">::operator><int>"), "A<...>::operator><...>");
  EXPECT_EQ(short_name("cooperator<" + wide + ">"), "cooperator<...>");
}

// Walker<P<P<...>, P<...>>>::walk(), whose demangled length doubles with each level.
std::string doubling_symbol(int levels) {
  std::string type = "1PIiiE";
  for (int level = 1; level < levels; ++level) {
    const char inner = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[level];
    type = (level + 1 < levels ? "S0_I" : "1PI") + (level == 1 ? "S0_IiiE" : type) + 'S' + inner + "_E";
  }
  return "_ZN6WalkerI" + type + "E4walkEv";
}

TEST(Names, AHugeNameKeepsItsSignature) {
  const FunctionName function = demangle(doubling_symbol(14));
  EXPECT_EQ(function.name, "Walker<...>::walk");
  EXPECT_GT(function.signature.size(), 64U * 1024);
}

TEST(Names, AnExplosiveNameStaysMangled) {
  const std::string symbol = doubling_symbol(34);
  EXPECT_EQ(demangle(symbol).signature, symbol);
}

TEST(Names, BracketsInAnyOrderNeverLengthenAShortName) {
  std::mt19937 random(1);
  const char* parts[] = {"<", ">", "(", ")", "operator", "::", "a", "#", "[abi:", "]", " const", "-"};
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    for (size_t count = random() % 12; count > 0; --count) text += parts[random() % std::size(parts)];
    EXPECT_LE(short_name(text).size(), text.size()) << text;
  }
}

}  // namespace
}  // namespace hperf
