#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace hperf {

// A new folder that is removed again.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::string& name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

// The reports of a recording, in the order of their names. Throws InputError if the recording is refused, and another
// exception if a report is not JSON or breaks a rule of the format.
std::vector<nlohmann::json> checked_reports(std::string_view recording);

}  // namespace hperf
