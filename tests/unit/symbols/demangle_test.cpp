#include "collector/symbols/demangle.h"

#include <gtest/gtest.h>

namespace hperf {
namespace {

TEST(Demangle, LeaveOutReturnTypeParametersTagsAndCloneMarks) {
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

TEST(Demangle, SignatureIsWhole) {
  EXPECT_EQ(demangle("_ZNK7DoublerclEi.isra.0").signature, "Doubler::operator()(int) const");
  EXPECT_EQ(demangle("_Z3maxIiET_S0_S0_").signature, "int max<int>(int, int)");
  EXPECT_EQ(demangle("f").signature, "f");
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

TEST(Demangle, AHugeNameKeepsItsSignature) {
  const FunctionName function = demangle(doubling_symbol(14));
  EXPECT_EQ(function.name, "Walker<...>::walk");
  EXPECT_GT(function.signature.size(), 64U * 1024);
}

TEST(Demangle, AnExplosiveNameStaysMangled) {
  const std::string symbol = doubling_symbol(34);
  EXPECT_EQ(demangle(symbol).signature, symbol);
}

}  // namespace
}  // namespace hperf
