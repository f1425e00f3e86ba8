#include "collector/launch/agent_path.h"

#include "collector/support/error.h"

namespace hperf::launch {

std::filesystem::path find_agent() {
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::filesystem::path installed = (folder / HPERF_LIBDIR_FROM_BINDIR / "libagent.so").lexically_normal();
  for (const std::filesystem::path& path : {folder / "libagent.so", installed}) {
    if (std::error_code error; std::filesystem::is_regular_file(path, error)) return path;
  }
  throw InputError("libagent.so is neither beside hperf nor at " + installed.native() + "; build or install it again");
}

}  // namespace hperf::launch
