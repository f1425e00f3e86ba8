// The encoding of pprof's profile.proto, gzipped.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "collector/model/profile.h"
#include "collector/support/gzip.h"
#include "collector/support/interner.h"
#include "collector/support/key_index.h"

namespace hperf::exports {

struct PprofType {
  std::string_view name;
  std::string_view unit;
};

struct PprofHeader {
  std::vector<PprofType> sample_types;
  std::string_view default_type;
  PprofType period_type;  // It may be empty.
  int64_t period = 0;
  int64_t time_ns = 0;
  int64_t duration_ns = 0;
};

struct PprofLabel {
  std::string_view key;
  std::string text;  // A label without one is left out.
};

class PprofFile {
 public:
  PprofFile(const Profile& profile, const PprofHeader& header, std::function<void(std::string_view)> write);

  // The id of a line of one of the profile's functions.
  uint64_t location(Index function, int32_t line);
  // The locations are innermost first, and there is a value for each sample type.
  void add_sample(std::span<const uint64_t> locations, std::span<const int64_t> values,
                  std::span<const PprofLabel> labels = {});
  void finish();

 private:
  void add_function(Index function, const std::string& name);

  const Profile& profile_;
  Gzip gzip_;
  std::string bytes_;  // Fields that have not been compressed yet.
  Interner strings_;
  KeyIndex locations_;
  std::vector<bool> is_used_;  // For each function.
};

}  // namespace hperf::exports
