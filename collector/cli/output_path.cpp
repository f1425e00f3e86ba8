#include "collector/cli/output_path.h"

#include <filesystem>
#include <set>

#include "collector/input/runs.h"
#include "collector/support/error.h"

namespace hperf::cli {

void refuse_to_overwrite_input(const std::string& output, const Profile& profile) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (output == "-" || !fs::is_regular_file(output, error)) return;
  const auto refuse = [&](const std::string& input) {
    throw InputError("-o " + output + " would overwrite " + input + "; name another file");
  };
  if (const fs::path target = fs::canonical(output, error);
      input::is_report(target) || input::is_recording_file(target)) {
    refuse(input::is_report(target) ? "a report" : "a recording");
  }
  std::set<std::string> inputs(profile.files.begin(), profile.files.end());
  for (const Function& function : profile.functions) inputs.insert({function.file, function.module});
  inputs.insert(profile.unwound.files.begin(), profile.unwound.files.end());
  for (const std::string& input : inputs) {
    if (fs::equivalent(input, output, error)) refuse("the run's own " + input);
  }
}

}  // namespace hperf::cli
