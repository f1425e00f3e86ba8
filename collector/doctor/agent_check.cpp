#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "agent/platform/cpu.h"
#include "collector/disassembly/instruction.h"
#include "collector/doctor/checks.h"
#include "collector/doctor/instrumented_loop.h"
#include "collector/launch/agent_path.h"
#include "collector/report/report_reader.h"
#include "collector/report/report_writer.h"
#include "collector/support/error.h"
#include "collector/support/units.h"

namespace hperf::doctor {
namespace {

namespace fs = std::filesystem;

class ScratchFolder {
 public:
  ScratchFolder() : path_(fs::temp_directory_path() / "hperf-doctor-XXXXXX") {
    if (!mkdtemp(path_.data())) throw InputError(fmt::format("cannot create {}: {}", path_, std::strerror(errno)));
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// The child gets none of the user's settings, so the cost found is that of the defaults. Returns its first warning.
std::string run_loop_under(const fs::path& agent, const std::string& folder, Timing timing) {
  std::string self = fs::read_symlink("/proc/self/exe");
  std::string command = "doctor";
  std::string flag = kInstrumentedLoopFlag;
  std::string preload = "LD_PRELOAD=" + agent.string();
  std::string output = "HPERF_OUTPUT=" + folder;
  std::string log = "HPERF_LOG=warn";
  std::string mode = std::string("HPERF_TIMING=") + timing_name(timing);
  char* const arguments[] = {self.data(), command.data(), flag.data(), nullptr};
  const char* folders = std::getenv("LD_LIBRARY_PATH");  // it decides which libunwind programs get
  std::string libraries = std::string("LD_LIBRARY_PATH=") + (folders != nullptr ? folders : "");
  char* const environment[] = {preload.data(), output.data(), log.data(), mode.data(), libraries.data(), nullptr};
  const std::string messages = folder + "/messages";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, messages.c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  const int error = posix_spawn(&child, self.c_str(), &actions, nullptr, arguments, environment);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw InputError(fmt::format("cannot run {}: {}", self, std::strerror(error)));
  waitpid(child, nullptr, 0);
  std::string line;
  std::getline(std::ifstream(messages), line);
  return line;
}

ThreadProfile profile_of_trial_run(const fs::path& agent, Timing timing) {
  const ScratchFolder folder;
  const std::string warning = run_loop_under(agent, folder.path(), timing);
  report::MemoryAllowance memory;
  for (const fs::path& path : fs::directory_iterator(folder.path())) {
    if (!report::has_report_suffix(path.native())) continue;
    ThreadProfile trial = report::read_report(path, {}, memory).profile;
    if (trial.process.hook_ns.value_or(HookCost{}).outside != 0) return trial;
  }
  throw InputError("a trial run under the agent measured no calls" + (warning.empty() ? "" : ": " + warning));
}

Finding check_hooks(const HookCost& ns) {
  return {Health::kFine, "hooks",
          fmt::format("add {} to a call, {} of it inside; reports subtract this",
                      format_duration(ns.inside + ns.outside), format_duration(ns.inside))};
}

// The machine frames of the trial run's block.
int unwound_frames(const ThreadAllocations& heap, const std::vector<Frame>& frames) {
  int count = 0;
  for (const Site& site : heap.sites) {
    if (site.costs.alloc_bytes != kTrialBlockBytes) continue;
    for (Index frame = site.frame; frame != kNone; frame = frames[frame].parent) count += !frames[frame].inlined;
  }
  return count;
}

Finding check_unwinder(const ThreadProfile& trial) {
  if (!trial.heap) return {Health::kLimited, "unwinder", "not tried: the trial run recorded no heap"};
  if (unwound_frames(*trial.heap, trial.unwound.frames) >= kTrialStackDepth) {
    return {Health::kFine, "unwinder", fmt::format("{} unwound a trial stack", kUnwindLibrary)};
  }
  const bool installed = dlopen(kUnwindLibrary, RTLD_LAZY | RTLD_LOCAL) != nullptr;
  return {
      Health::kLimited, "unwinder",
      "allocations in uninstrumented code get no stacks; " +
          (installed ? fmt::format("this {} could not unwind a trial stack", kUnwindLibrary) : "install libunwind8")};
}

Finding check_sampling(const ThreadProfile& trial) {
  const std::optional<Sampling>& sampling = trial.process.sampling;
  if (!sampling) {
    return {Health::kLimited, "sampling",
            "off, because on this kernel a sample can interrupt a system call; HPERF_SAMPLE=250 samples all the same"};
  }
  if (!trial.thread.samples || trial.thread.samples->count == 0) {
    return {Health::kLimited, "sampling", "a trial run got no samples; if `ulimit -i` is low, raise it"};
  }
  return {Health::kFine, "sampling",
          fmt::format("{} samples a second; above {} needs the permission for counters",
                      1'000'000'000 / sampling->period_ns, 1'000'000'000 / sampling->tick_ns)};
}

Finding check_scheduler_statistics(const ThreadProfile& trial) {
  if (trial.thread.times && trial.thread.times->preempted_ns) {
    return {Health::kFine, "schedstat", "the kernel tells pre-empted time from blocked time"};
  }
  return {Health::kLimited, "schedstat",
          "pre-empted time is missing; it needs /proc, and a kernel built with CONFIG_SCHED_INFO"};
}

Finding check_patching(const ThreadProfile& trial) {
  if (std::ranges::any_of(trial.functions, &Function::unhooked)) {
    return {Health::kFine, "patching", "lean timing took the hooks out of a trial function"};
  }
  const std::string library = disassembly::capstone_library();
  const bool installed = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL) != nullptr;
  return {Health::kLimited, "patching",
          "lean timing falls back to fast; " +
              (installed ? "a security policy forbids changing a running program's code" : "install " + library)};
}

}  // namespace

Findings check_agent() {
  Findings findings;
  try {
    const fs::path agent = launch::find_agent();
    findings.push_back({Health::kFine, "library", agent});
    const ThreadProfile trial = profile_of_trial_run(agent, Timing::kExact);
    findings.push_back(check_hooks(*trial.process.hook_ns));
    findings.push_back(check_patching(profile_of_trial_run(agent, Timing::kLean)));
    findings.push_back(check_unwinder(trial));
    findings.push_back(check_sampling(trial));
    findings.push_back(check_scheduler_statistics(trial));
  } catch (const std::exception& error) {
    findings.push_back({Health::kBroken, findings.empty() ? "library" : "hooks", error.what()});
  }
  return findings;
}

}  // namespace hperf::doctor
