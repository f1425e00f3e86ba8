#include "collector/launch/agent_path.h"

#include "collector/support/error.h"

namespace hperf::launch {

std::filesystem::path find_library(const std::string& name) {
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::filesystem::path installed = (folder / HPERF_LIBDIR_FROM_BINDIR / name).lexically_normal();
  for (const std::filesystem::path& path : {folder / name, installed}) {
    if (std::error_code error; std::filesystem::is_regular_file(path, error)) return path;
  }
  throw InputError(name + " is neither beside hperf nor at " + installed.native() + "; build or install it again");
}

std::filesystem::path find_agent() { return find_library("libagent.so"); }

}  // namespace hperf::launch
