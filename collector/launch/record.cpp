#include "collector/launch/record.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <strings.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "agent/platform/clock.h"
#include "collector/collect/abandoned.h"
#include "collector/input/runs.h"
#include "collector/launch/agent_path.h"
#include "collector/launch/child.h"
#include "collector/launch/title.h"
#include "collector/support/descriptor.h"
#include "collector/support/error.h"
#include "collector/support/folder.h"
#include "collector/support/log.h"
#include "collector/support/secrets.h"
#include "collector/support/text.h"

namespace hperf::launch {
namespace {

namespace fs = std::filesystem;

constexpr char kOutputRoot[] = "hperf-out";
constexpr size_t kMaxProgramNameBytes = 64;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  const std::string text = value != nullptr ? value : "";
  const size_t first = text.find_first_not_of(" \t\r\n");
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(" \t\r\n") + 1 - first);
}

void prepend(const char* name, const std::string& item) {
  const std::string rest = variable(name);
  setenv(name, (rest.empty() ? item : item + ':' + rest).c_str(), 1);
}

// The loader splits LD_PRELOAD at spaces too, but its search path only at colons and semicolons.
void preload(const fs::path& agent) {
  const bool has_space = agent.native().find(' ') != std::string::npos;
  if (agent.native().find_first_of(has_space ? ":;" : ":") != std::string::npos) {
    throw InputError("the loader cannot preload " + agent.native() + "; move hperf to a path without ':' or ';'");
  }
  if (has_space) prepend("LD_LIBRARY_PATH", agent.parent_path());
  prepend("LD_PRELOAD", has_space ? agent.filename() : agent);
}

// The ranks of a job must share a folder, which the agent picks.
bool is_rank_of_a_job() {
  const auto names = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"};
  return std::any_of(names.begin(), names.end(), [](const char* name) { return !variable(name).empty(); });
}

fs::path new_run_folder(const std::string& program) {
  std::error_code error;
  fs::create_directory(kOutputRoot, error);
  const Descriptor ignore(open((fs::path(kOutputRoot) / ".gitignore").c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666));
  if (ignore.is_open()) dprintf(ignore.get(), "*\n");
  const std::string name = fs::path(program).filename().native().substr(0, kMaxProgramNameBytes);
  return fs::path(kOutputRoot) / fmt::format("{}-{:%Y%m%d-%H%M%S}-{}", name, fmt::gmtime(time(nullptr)), getpid());
}

// A rank that the agent finds to be no part of a job gets a folder of its own.
std::vector<fs::path> folders_left_to_the_agent(pid_t first) {
  std::vector<fs::path> folders;
  for (const std::string& name : names_in(kOutputRoot)) {
    if (name.starts_with("job-") || name.ends_with(fmt::format("-{}", first)))
      folders.push_back(fs::path(kOutputRoot) / name);
  }
  return folders;
}

// Older runs may be near, and `hperf check` must not take one of them for this one. It notices an empty folder.
void leave_word_of_failure(const fs::path& folder, bool created, uint64_t launch_wall_ns) {
  if (!names_in(folder).empty()) {
    const fs::path mark = folder / fmt::format("{}{}", launch_wall_ns, format::kUnrecordedSuffix);
    const Descriptor file(open(mark.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666));
  } else if (created && input::run_folders_under(fs::absolute(folder / "").parent_path().parent_path()).empty()) {
    rmdir(folder.c_str());
  }
}

bool logging_is_off() {
  const std::string level = variable("HPERF_LOG");
  return level == "0" || strcasecmp(level.c_str(), "off") == 0 || strcasecmp(level.c_str(), "false") == 0;
}

}  // namespace

int record(const std::vector<std::string>& command, const std::map<std::string, std::string>& settings,
           std::span<char* const> arguments) {
  // A client wipes its password from `ps`, which is no use while ours still shows it.
  set_title(arguments, mask_secrets({arguments.begin(), arguments.end()}));
  const fs::path agent = find_agent();
  for (const auto& [name, value] : settings) setenv(name.c_str(), value.c_str(), 1);
  // A value that names no run asks for a new one, even inside another. An outer agent would restore an unset variable.
  setenv("HPERF_RUN", fmt::format("new-{}", getpid()).c_str(), 1);
  preload(agent);

  fs::path folder = variable("HPERF_OUTPUT");
  if (folder.empty() && !is_rank_of_a_job()) folder = new_run_folder(command[0]);
  bool created = false;
  std::error_code error;  // the agent reports a folder that cannot be made, and the command still runs
  if (!folder.empty()) {
    created = fs::create_directories(folder, error);
    setenv("HPERF_OUTPUT", fs::absolute(folder).c_str(), 1);
  }

  const std::vector<std::string> older_files = names_in(folder);
  const uint64_t launch_ns = read_clock_ns(CLOCK_MONOTONIC), launch_wall_ns = read_clock_ns(CLOCK_REALTIME);
  const ChildOutcome child = run_child(command, arguments);
  if (child.started) {
    for (const fs::path& place : folder.empty() ? folders_left_to_the_agent(child.pid) : std::vector{folder}) {
      collect::finish_run(place, {uint32_t(child.pid), launch_ns, child.wait_status});
    }
  }
  const bool nothing_recorded = fs::is_directory(folder, error) && names_in(folder) == older_files;
  if (nothing_recorded) leave_word_of_failure(folder, created, launch_wall_ns);
  if (nothing_recorded && child.started && !logging_is_off()) {
    print_notice("nothing was recorded; a static or setuid program cannot be preloaded, as this would tell: " +
                 shell_join({"hperf", "doctor", command[0]}));
  }
  if (WIFSIGNALED(child.wait_status)) die_of(WTERMSIG(child.wait_status));
  return WEXITSTATUS(child.wait_status);
}

}  // namespace hperf::launch
