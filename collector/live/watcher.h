// Reads a running process again and again, without stopping it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "collector/capture/time_base.h"
#include "collector/input/since.h"
#include "collector/support/error.h"

namespace hperf::symbols {
class OpenBinaries;
}

namespace hperf::live {

class ProcessGone : public InputError {
 public:
  using InputError::InputError;
};

struct LiveReading {
  input::Reading threads;
  bool paused = false;
};

// The cost of a reading follows the threads that run, and hardly those that have ended. It reads no timeline. One
// thread at a time.
class Watcher {
 public:
  // With `only_growing`, it leaves out the waits whose stack is not known yet, so that no stack's figure ever falls.
  explicit Watcher(uint32_t pid, bool only_growing = false);

  // It follows the process through `exec`. Throws InputError; after the first reading, that is ProcessGone once the
  // process has ended.
  LiveReading read();
  // Once it is true, it stays so.
  bool is_gone() const;
  [[noreturn]] void throw_gone() const;

 private:
  using ThreadKey = std::pair<uint32_t, format::Ticks>;  // its id and start

  LiveReading read_once();
  void keep_time_base(capture::TimeBase& time, int64_t age_ns);

  const uint32_t pid_;
  const bool only_growing_;
  const std::optional<uint64_t> birth_;
  // These are of one image.
  std::string image_id_;
  std::shared_ptr<symbols::OpenBinaries> binaries_;
  std::optional<capture::TimeBase> time_;
  std::map<ThreadKey, input::Reading::value_type> unchanging_;
};

}  // namespace hperf::live
