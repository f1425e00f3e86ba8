#include "collector/symbols/demangle.h"

#include <gtest/gtest.h>

#include <cstdlib>

#include "collector/symbols/llvm_demangler.h"

namespace hperf::symbols {
namespace {

TEST(Demangle, LeaveOutReturnTypeParametersTagsAndCloneMarks) {
  const std::pair<const char*, const char*> cases[] = {
      {"f", "f"},
      {"main.cold", "main"},
      {"scan.constprop.0.isra.0", "scan"},
      {"scan.llvm.123456", "scan"},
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

void expect_names(std::initializer_list<std::pair<const char*, const char*>> cases) {
  for (const auto& [symbol, name] : cases) EXPECT_EQ(demangle(symbol).name, name) << symbol;
}

TEST(Demangle, ClonesOfAllKindsHaveTheirOriginalsName) {
  expect_names({{"scan.lto_priv.1.cold", "scan"},
                {"scan.__uniq.4711.specialized.2", "scan"},
                {"scan.__part.1", "scan"},
                {"_ZGVdN4v_sin", "sin"},
                {"__GI___libc_write", "__libc_write"},
                {"runtime.mallocgc", "runtime.mallocgc"},
                {"_Z4taskPZ4taskvE14_Z4taskv.Frame.actor", "task.actor"}});
}

TEST(Demangle, OpenMpCodeIsWithinItsFunction) {
  expect_names({{"main._omp_fn.0", "main::{OpenMP region}"},
                {"_Z6smoothi._omp_fn.1.cold", "smooth::{OpenMP region}"},
                {"__solver_MOD_relax._omp_fn.0", "solver::relax::{OpenMP region}"},
                {"_Z6smoothi.omp_outlined.1", "smooth::{OpenMP region}"},
                {"smooth.omp_outlined_debug__.omp_outlined", "smooth::{OpenMP region}"},
                {"smooth.omp_outlined_debug__.2", "smooth::{OpenMP region body}"},
                {"smooth.omp_outlined.omp.reduction.reduction_func", "smooth::{OpenMP reduction}"},
                {".omp_task_entry.", "{OpenMP task}"},
                {"omp_get_thread_num", "omp_get_thread_num"}});
}

TEST(Demangle, ConstructorsOfUnnamedClassesBorrowNoName) {
  expect_names({{"_ZZ3runRK6TicketENUliE_D2Ev", "run::{lambda(int)#1}::~{lambda}"},
                {"_ZZ3runRK6TicketENUliE_C2EOS2_", "run::{lambda(int)#1}::{lambda}"},
                {"_ZZ3runRK6TicketENUliE_4_FUNEi", "run::{lambda(int)#1}::_FUN"},
                {"_ZN6TicketUt_D1Ev", "Ticket::{unnamed type#1}::~{unnamed type}"}});
  EXPECT_EQ(demangle("_ZZ3runRK6TicketENUliE_D2Ev").signature, "run(Ticket const&)::{lambda(int)#1}::~{lambda}()");
}

TEST(Demangle, RustPathsHaveNoHashAndNoEscapes) {
  expect_names(
      {{"_ZN5codec5frame6decode17h0f3a9c41d27be865E.llvm.42", "codec::frame::decode"},
       {"_ZN5codec15Queue$LT$u8$GT$4push17h7b20e6d91c54fa38E", "codec::Queue<u8>::push"},
       {"_ZN41_$LT$codec..Frame$u20$as$u20$io..Read$GT$4read17h7b20e6d91c54fa38E", "<codec::Frame as io::Read>::read"},
       {"_RNvNtCs4fqI2P2rA04_5codec5frame6encode.cold", "codec::frame::encode"},
       {"_RNvMCs4fqI2P2rA04_5codecINtB2_5QueuehE4push", "codec::Queue<u8>::push"},
       {"_RNG_seed", "_RNG_seed"}});
}

TEST(Demangle, FortranProceduresAreWithinTheirModules) {
  expect_names({{"__solver_MOD_relax.constprop.0", "solver::relax"},
                {"__solver.parts_MOD_relax", "solver::relax"},
                {"_QMsolverPrelax", "solver::relax"},
                {"_QMsolverFrelaxPinner", "solver::relax::inner"},
                {"__BN_MOD_exp", "__BN_MOD_exp"},
                {"dgemm_", "dgemm_"}});
}

TEST(Demangle, Clang18sManglings) {
  if (!has_llvm_demangler() && std::getenv("HPERF_REQUIRE_TOOLS") == nullptr) GTEST_SKIP() << "built without LLVM";
  expect_names({{"_Z5twiceITkSt8integraliET_S0_", "twice<int>"},
                {"_Z5halveIiQgtstT_Li1EES0_S0_.cold", "halve<int>"},
                {"_Z7advanceITnDaLi3EEii", "advance<3>"},
                {"_ZZ7advanceITnDaLi3EEiiENKUlvE_clEv", "advance<3>::'lambda'()::operator()"},
                {"_ZZ7advanceITnDaLi3EEiiENUlvE_D2Ev", "advance<3>::'lambda'()::~{lambda}"}});
  EXPECT_EQ(demangle("_ZNK3BoxIiE3getEvQsr3stdE8integralIT_E").signature,
            "Box<int>::get() const requires std::integral<T>");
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
  for (const std::string& symbol : {doubling_symbol(34), doubling_symbol(34) + "QLb1E"}) {
    EXPECT_EQ(demangle(symbol).signature, symbol);
  }
}

}  // namespace
}  // namespace hperf::symbols
