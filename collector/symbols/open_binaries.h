// Programs and libraries that stay open, for the many processes that may have loaded them.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>

#include "collector/symbols/binary.h"

namespace hperf::symbols {

class OpenBinaries {
 public:
  // `proc_folder` is the process's folder under /proc while it lives, else empty.
  Binary& open(const LoadedModule& module, const std::string& proc_folder) {
    const auto identity = std::tuple(module.path, module.build_id, module.inode, module.modified_ns);
    return binaries_.try_emplace(identity, module, proc_folder, *paths_).first->second;
  }

  // Between two processes, so that memory and descriptors stay bounded.
  void close_if_many() {
    constexpr size_t kMany = 64;
    if (binaries_.size() > kMany) binaries_.clear();
  }

  const std::shared_ptr<PathPool>& paths() const { return paths_; }

 private:
  std::shared_ptr<PathPool> paths_ = std::make_shared<PathPool>();
  std::map<std::tuple<std::string, std::string, uint64_t, int64_t>, Binary> binaries_;
};

}  // namespace hperf::symbols
