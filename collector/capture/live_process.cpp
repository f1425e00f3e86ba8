#include "collector/capture/live_process.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

#include "agent/format/recording.h"
#include "collector/support/folder.h"

namespace hperf::capture {
namespace {

// Fields are numbered as in proc(5). The second is a name, which may hold anything.
std::istringstream stat_from_field(const std::string& path, int first) {
  std::string line, skipped;
  std::getline(std::ifstream(path), line, '\0');
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  for (int field = 3; field < first; ++field) fields >> skipped;
  return fields;
}

// From the PID namespace of /proc inwards.
std::vector<uint32_t> ids_in_namespaces(const std::string& folder) {
  std::ifstream status(folder + "/status");
  std::string line;
  while (std::getline(status, line) && !line.starts_with("NSpid:")) continue;
  std::istringstream fields(line.substr(line.find(':') + 1));
  return {std::istream_iterator<uint32_t>(fields), {}};
}

}  // namespace

std::optional<uint64_t> birth_of_process(uint32_t pid) {
  constexpr int kStateField = 3, kThreadsField = 20;
  const std::string path = fmt::format("/proc/{}/stat", pid);
  char state = 0;
  uint64_t threads = 0, unused = 0, birth = 0;
  stat_from_field(path, kStateField) >> state;
  // Its main thread may have exited before the others.
  if (!(stat_from_field(path, kThreadsField) >> threads >> unused >> birth) || (state == 'Z' && threads <= 1))
    return std::nullopt;
  return birth;
}

bool LiveProcess::read_maps(const std::string& folder) {
  std::ifstream maps(folder + "/maps");
  bool any = false;
  for (std::string line; std::getline(maps, line); any = true) {
    const size_t start = line.find('/');
    if (start == std::string::npos || line.find(format::kRecordingSuffix, start) == std::string::npos) continue;
    std::string path = line.substr(start);
    for (size_t at = 0; (at = path.find("\\012", at)) != std::string::npos;) path.replace(at, 4, 1, '\n');
    if (recordings_.empty() || recordings_.back() != path) recordings_.push_back(std::move(path));
  }
  folder_ = folder;
  return any;
}

std::optional<LiveProcess> LiveProcess::find(uint32_t pid) {
  LiveProcess process;
  process.pid_ = pid;
  if (process.read_maps(fmt::format("/proc/{}", pid))) return process;
  std::error_code error;
  for (std::filesystem::directory_iterator task(fmt::format("/proc/{}/task", pid), error), end; task != end;
       task.increment(error)) {
    if (process.read_maps("/proc" / task->path().filename())) return process;
  }
  return std::nullopt;
}

void LiveProcess::look_into_container() {
  const std::string folder = fmt::format("/proc/{}", pid_);
  const std::vector<uint32_t> pids = ids_in_namespaces(folder);
  if (pids.size() < 2) return;
  inner_pid_ = pids.back();
  for (const std::string& task : names_in(folder + "/task")) {
    const std::vector<uint32_t> tids = ids_in_namespaces(fmt::format("{}/task/{}", folder, task));
    if (!tids.empty()) outer_tids_.emplace(tids.back(), tids.front());
  }
}

std::optional<LiveProcess> LiveProcess::find_owner(uint32_t pid, const std::string& recording_name) {
  std::optional<LiveProcess> process = find(pid);
  const auto is_it = [&](const std::string& path) { return path.find('/' + recording_name) != std::string::npos; };
  if (process && std::none_of(process->recordings_.begin(), process->recordings_.end(), is_it)) process.reset();
  return process;
}

std::string LiveProcess::task_file(uint32_t tid, const char* name) const {
  if (inner_pid_) tid = outer_tids_.contains(tid) ? outer_tids_.at(tid) : 0;
  return fmt::format("/proc/{}/task/{}/{}", pid_, tid, name);
}

std::optional<std::string> LiveProcess::thread_name(uint32_t tid) const {
  std::string name;
  if (!std::getline(std::ifstream(task_file(tid, "comm")), name, '\0') || name.empty()) return std::nullopt;
  name.pop_back();  // the kernel's newline
  return name;
}

std::optional<format::ThreadTimes> LiveProcess::thread_times(uint32_t tid) const {
  uint64_t running_ns = 0, queued_ns = 0, slices = 0;
  std::ifstream(task_file(tid, "schedstat")) >> running_ns >> queued_ns >> slices;
  if (slices == 0) return std::nullopt;

  // These two are in coarse ticks, and serve only to split the first.
  constexpr int kUserTimeField = 14;
  double user = 0, kernel = 0;
  stat_from_field(task_file(tid, "stat"), kUserTimeField) >> user >> kernel;
  const auto kernel_ns = uint64_t(kernel > 0 ? double(running_ns) * kernel / (user + kernel) : 0);
  return format::ThreadTimes{running_ns - kernel_ns, kernel_ns, queued_ns};
}

std::string LiveProcess::name_of_descriptor(int descriptor) const {
  std::error_code error;
  const std::string target = std::filesystem::read_symlink(fmt::format("{}/fd/{}", folder_, descriptor), error);
  if (target.starts_with("pipe:") || target.starts_with("socket:")) return target.substr(0, target.find(':'));
  return target.starts_with('/') ? target : "";
}

}  // namespace hperf::capture
