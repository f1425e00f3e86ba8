#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "collector/input/since.h"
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
  std::string image;               // Only the program image with this id.
  std::string run;                 // Of the runs in a folder, the one with this id, not the newest.
  std::vector<std::string> since;  // Snapshots, for `load_run`: only what happened after them counts.
  // Called after each report with the threads so far, to bound what their timelines and trees hold.
  std::function<void(std::vector<Thread>&)> trim_threads;
};

// Merges report files into one profile, one file at a time. Throws InputError.
// Commands call `load_run` in collector/cli/loading.h, which also finds the files.
// With `earlier`, it holds only what happened after that.
Profile load_reports(const std::vector<std::filesystem::path>& files, const LoadOptions& options,
                     const Reading* earlier = nullptr);

// The reports of snapshots, without their timelines. Throws InputError.
Reading read_snapshots(const std::vector<std::filesystem::path>& files, bool raw);

// The sum of a reading or, with `earlier`, of what happened between the two.
Profile load_reading(const Reading& reading, const LoadOptions& options, const Reading* earlier = nullptr,
                     bool keeps_live_blocks = false);

// The profile that the image's reports would give, without writing them. Throws InputError.
Profile load_image(const totals::NamedImage& image, const LoadOptions& options);

}  // namespace hperf::input
