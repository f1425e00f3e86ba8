// The ranks of a job know that they belong together only by their launcher's id for it, and that id can recur: for each
// command of a script in one Slurm step, or in each start of a container. This tells such runs apart afterwards.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace hperf::input {

// One first process, and its descendants of one rank.
struct RankLaunch {
  std::optional<int64_t> rank;
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  // Hashes.
  size_t program = 0;
  size_t command = 0;
  size_t parent = 0;  // Its id and its host.
};

// The runs, oldest first, as positions in `launches`. No run has a rank twice.
std::vector<std::vector<size_t>> group_into_runs(const std::vector<RankLaunch>& launches);

}  // namespace hperf::input
