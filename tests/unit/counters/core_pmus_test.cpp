// Machines with several kinds of core, played by a folder and by a handler that stands in for perf_event_open.
#include "agent/counters/core_pmus.h"

#include <gtest/gtest.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <ucontext.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <set>
#include <thread>
#include <vector>

#include "agent/counters/counter_group.h"
#include "agent/platform/syscall.h"

namespace hperf {
namespace {

namespace fs = std::filesystem;

struct Device {
  const char* name;
  uint32_t type;
  const char* cpus_file;
};

std::set<uint32_t> types_among(std::initializer_list<Device> devices) {
  std::string folder = fs::temp_directory_path() / "hperf-pmus-XXXXXX";
  EXPECT_NE(mkdtemp(folder.data()), nullptr);
  for (const Device& device : devices) {
    const fs::path place = fs::path(folder) / device.name;
    fs::create_directory(place);
    std::ofstream(place / "type") << device.type << '\n';
    std::ofstream(place / device.cpus_file) << "0-3\n";
  }
  const CorePmus pmus = find_core_pmus(folder.c_str());
  fs::remove_all(folder);
  return {pmus.types, pmus.types + pmus.count};
}

TEST(CorePmus, AreFoundUnderAnyName) {
  using Types = std::set<uint32_t>;
  EXPECT_EQ(types_among({{"cpu_core", 4, "cpus"},
                         {"cpu_atom", 10, "cpus"},
                         {"cpu_lowpower", 11, "cpus"},
                         {"uncore_imc_0", 12, "cpumask"},
                         {"software", 1, "uevent"}}),
            (Types{4, 10, 11}));
  EXPECT_EQ(
      types_among({{"armv8_cortex_a55", 8, "cpus"}, {"armv8_cortex_a76", 9, "cpus"}, {"arm_dsu_0", 7, "cpumask"}}),
      (Types{8, 9}));
  EXPECT_EQ(types_among({{"armv8_pmuv3_0", 8, "cpus"}}), Types{0});
  EXPECT_EQ(types_among({{"cpu", 4, "uevent"}}), Types{0});
}

#if defined(__x86_64__)
bool takes_pmu_types;
std::vector<uint32_t> opened_pmus;

// As strict as Apple's PMU. What it accepts becomes a clock, which every machine has.
void open_event(int, siginfo_t*, void* context) {
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  perf_event_attr event = *reinterpret_cast<perf_event_attr*>(registers[REG_RDI]);
  const uint32_t pmu = event.config >> 32;
  if (!event.exclude_guest || (pmu != 0 && !takes_pmu_types)) {
    registers[REG_RAX] = event.exclude_guest ? -ENOENT : -EOPNOTSUPP;
    return;
  }
  opened_pmus.push_back(pmu);
  event.type = PERF_TYPE_SOFTWARE;
  event.config = PERF_COUNT_SW_TASK_CLOCK;
  registers[REG_RAX] = sys(SYS_perf_event_open, &event, 0, -1, registers[REG_R10], 0);
}

// The filter ends with the thread. It traps the calls that have flags, which the handler's own has not.
int error_of_cycles(const CorePmus& pmus) {
  opened_pmus.clear();
  int error = -1;
  std::thread([&] {
    sock_filter code[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                          BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 3),
                          BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[4])),
                          BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0, 1, 0),
                          BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
                          BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    const sock_fprog filter{std::size(code), code};
    struct sigaction action {};
    action.sa_sigaction = open_event;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGSYS, &action, nullptr);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), 0);
    CounterGroup group{};
    const CounterKind* kinds[] = {find_counter("cycles")};
    group.open(kinds, &pmus);
    error = group.error(0);
    group.close();
  }).join();
  return error;
}

TEST(CorePmus, EachCountsOrElseTheKernelsChoice) {
  takes_pmu_types = true;
  const int error = error_of_cycles({{4, 10, 11}, 3});
  if (error == EACCES || error == EPERM || error == ENOSYS) GTEST_SKIP() << explain_counter_error(error);
  EXPECT_EQ(error, 0);
  EXPECT_EQ(opened_pmus, (std::vector<uint32_t>{4, 10, 11}));

  takes_pmu_types = false;
  EXPECT_EQ(error_of_cycles({{8, 9}, 2}), 0);
  EXPECT_EQ(opened_pmus, std::vector<uint32_t>{0});
}
#endif

}  // namespace
}  // namespace hperf
