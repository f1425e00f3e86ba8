#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace hperf::input {

struct RunFiles {
  std::filesystem::path folder;
  std::string id;  // The reports' run-id. Where several runs share it, ".1", ".2" and so on follow.
  int64_t start_ns = 0;
  bool snapshot = false;
  std::vector<std::filesystem::path> files;
};

bool is_report(const std::filesystem::path& path);
bool is_recording_file(const std::filesystem::path& path);

// The runs whose reports lie directly in a folder, newest first. A file too damaged to tell its run is put in the
// newest, so that loading names its fault. Throws InputError.
std::vector<RunFiles> runs_in(const std::filesystem::path& folder);

// Whether a folder holds recordings that have not become reports yet.
bool has_recordings(const std::filesystem::path& folder);

// The subfolders that hold reports or recordings, most recently written first.
std::vector<std::filesystem::path> run_folders_under(const std::filesystem::path& folder);

void sort_newest_first(std::vector<RunFiles>& runs);

}  // namespace hperf::input
