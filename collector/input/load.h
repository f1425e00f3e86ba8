#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "collector/model/profile.h"

namespace hperf::totals {
struct NamedImage;
}

namespace hperf::input {

struct LoadOptions {
  bool raw = false;           // Leave the profiler's own cost in.
  bool timelines = false;     // Fill Thread::timeline.
  bool thread_trees = false;  // Fill Thread::tree.
  std::string thread;         // Only threads with this id, or whose name matches this pattern.
  std::string process;        // Only processes with this id, or whose program matches this pattern.
  std::optional<int64_t> rank;
  std::string image;  // Only the program image with this id.
  std::string run;    // Of the runs in a folder, the one with this id, not the newest.
  // Called after each report with the threads so far, to bound what their timelines and trees hold.
  std::function<void(std::vector<Thread>&)> trim_threads;
};

// Merges report files into one profile, one file at a time. Throws InputError.
// Commands call `load_run` in collector/cli/loading.h, which also finds the files.
Profile load_reports(const std::vector<std::filesystem::path>& files, const LoadOptions& options);

// The profile that the image's reports would give, without writing them. Throws InputError.
Profile load_image(const totals::NamedImage& image, const LoadOptions& options);

}  // namespace hperf::input
