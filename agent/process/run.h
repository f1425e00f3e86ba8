// The run that this process belongs to: the first process and its descendants, or the ranks of one job.
#pragma once

#include "agent/base/files.h"

namespace hperf {

struct Run {
  FixedText<64> id;
  Path folder;
  uint64_t first_pid = 0;  // 0 once it is known to be another process's
  uint64_t start_wall_ns = 0;
  uint64_t wall_offset_ns = 0;
  FileId log_stream;
  int rank = -1;
  bool has_default_folder = false;
};

inline Run g_run;

// Takes the run from the environment, or begins one.
void join_run(std::string_view program);
// Returns 0 or -errno.
long make_run_folder();
// Adds HPERF_RUN to the environment, for the programs that this one executes.
void pass_run_on();

std::string_view host_name();
// Unique in the run's folder, and safe in a file's name.
FixedText<96> make_image_id(std::string_view program);

}  // namespace hperf
