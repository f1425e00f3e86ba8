// What /proc knows of a process that is still there.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "agent/format/samples.h"

namespace hperf::capture {

class LiveProcess {
 public:
  // Nothing if there is no such process, or if we may not see its memory.
  static std::optional<LiveProcess> find(uint32_t pid);
  // Likewise, and nothing unless it has mapped a recording with that file name.
  static std::optional<LiveProcess> find_owner(uint32_t pid, const std::string& recording_name);

  // That of a thread that still runs: the main thread's links are gone once it has exited.
  // A process in a container knows itself and its threads by other ids, and those are the ones that it records.
  void look_into_container();
  uint32_t recorded_pid() const { return inner_pid_.value_or(pid_); }

  const std::string& folder() const { return folder_; }
  // As the process sees them. The path of a removed one ends in " (deleted)".
  const std::vector<std::string>& recordings() const { return recordings_; }

  std::optional<std::string> thread_name(uint32_t tid) const;
  std::optional<format::ThreadTimes> thread_times(uint32_t tid) const;
  // As a wait names it: a path, "pipe", "socket" or nothing.
  std::string name_of_descriptor(int descriptor) const;

 private:
  bool read_maps(const std::string& folder);
  std::string task_file(uint32_t tid, const char* name) const;

  uint32_t pid_ = 0;
  std::string folder_;
  std::vector<std::string> recordings_;
  std::optional<uint32_t> inner_pid_;
  std::map<uint32_t, uint32_t> outer_tids_;
};

// In the kernel's ticks since boot, which tells it from a later process of that id. Nothing once it has ended.
std::optional<uint64_t> birth_of_process(uint32_t pid);

}  // namespace hperf::capture
