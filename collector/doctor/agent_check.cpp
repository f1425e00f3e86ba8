#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "agent/platform/cpu.h"
#include "collector/doctor/checks.h"
#include "collector/launch/agent_path.h"
#include "collector/support/error.h"
#include "collector/support/units.h"

namespace hperf {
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
std::string run_loop_under(const fs::path& agent, const std::string& folder) {
  std::string self = fs::read_symlink("/proc/self/exe");
  std::string command = "doctor";
  std::string flag = kInstrumentedLoopFlag;
  std::string preload = "LD_PRELOAD=" + agent.string();
  std::string output = "HPERF_OUTPUT=" + folder;
  std::string log = "HPERF_LOG=warn";
  char* const arguments[] = {self.data(), command.data(), flag.data(), nullptr};
  char* const environment[] = {preload.data(), output.data(), log.data(), nullptr};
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

Finding check_hooks(const fs::path& agent) {
  const ScratchFolder folder;
  const std::string warning = run_loop_under(agent, folder.path());
  for (const fs::path& path : fs::directory_iterator(folder.path())) {
    if (!path.native().ends_with(".hperf.json")) continue;
    const nlohmann::json calibration = nlohmann::json::parse(std::ifstream(path)).at("process").at("calibration");
    if (calibration.is_null() || calibration.at("outside-ns") == 0) break;
    const double inside_ns = calibration.at("inside-ns");
    const double outside_ns = calibration.at("outside-ns");
    return {Verdict::kFine, "hooks",
            fmt::format("add {} to a call, {} of it inside; reports subtract this",
                        format_duration(inside_ns + outside_ns), format_duration(inside_ns))};
  }
  throw InputError("a trial run under the agent measured no calls" + (warning.empty() ? "" : ": " + warning));
}

Finding check_unwinder() {
  void* library = dlopen(kUnwindLibrary, RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) {
    return {Verdict::kLimited, "unwinder", "allocations in uninstrumented code get no stacks; install libunwind8"};
  }
  dlclose(library);
  return {Verdict::kFine, "unwinder", kUnwindLibrary};
}

}  // namespace

Findings check_agent() {
  Findings findings;
  try {
    const fs::path agent = find_agent();
    findings.push_back({Verdict::kFine, "library", agent});
    findings.push_back(check_hooks(agent));
  } catch (const std::exception& error) {
    findings.push_back({Verdict::kBroken, findings.empty() ? "library" : "hooks", error.what()});
  }
  findings.push_back(check_unwinder());
  return findings;
}

}  // namespace hperf
