// The run that this process belongs to: the first process and its descendants, or the ranks of one job.
#pragma once

#include "agent/base/files.h"

namespace hperf::agent {

struct Run {
  FixedText<64> id;
  Path folder;
  bool is_first_process = false;
  uint64_t start_wall_ns = 0;
  uint64_t wall_offset_ns = 0;
  uint64_t expected_user = 0;  // whose recordings will be looked for, if the folder is closed to that user
  FileId log_stream;
  int rank = -1;
  uint32_t job_ranks = 0;
  bool has_default_folder = false;
};

inline Run g_run;

// Takes the run from the environment, or begins one.
void join_run(std::string_view program);
// Keeps the default folder out of git. Call once it has been made.
void hide_run_folder();
// Leaves word that this process could not be recorded. An empty folder says as much itself.
void mark_run_unrecorded();
void expect_recordings_of(uint64_t user);
// `HPERF_RUN=...`, for the programs that this one starts. It ends in a zero byte.
std::string_view run_variable();

std::string_view host_name();
// Unique in the run's folder, and safe in a file's name.
FixedText<96> make_image_id(std::string_view program, long pid);

}  // namespace hperf::agent
