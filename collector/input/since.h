// What happened after an earlier reading of a process: the mechanism of --since, `top` and `serve`.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "collector/model/thread_profile.h"

namespace hperf::input {

// The threads of one or more processes, each process at one moment.
using Reading = std::vector<std::shared_ptr<const ThreadProfile>>;

struct SinceOptions {
  bool raw = false;
  bool keeps_live_blocks = false;  // Leaks stay all the live blocks, in place of their growth.
};

// Takes a later reading's threads one at a time, and gives what each has done since the earlier one.
class Since {
 public:
  Since(const Reading& earlier, SinceOptions options);

  // Whether it is the very thread of the earlier reading, which then needs no `cut`.
  bool skip_if_same(const ThreadProfile& later);
  // Nothing if it had ended by then, or if it is a sum of ended threads: those are held back. Throws InputError.
  std::optional<ThreadProfile> cut(ThreadProfile later);
  // After all threads. The sums may hold threads that the earlier reading has by themselves.
  std::vector<ThreadProfile> cut_sums();
  // Throws InputError if no thread was of the earlier reading's run.
  void require_common_run() const;
  // Marks what a difference cannot tell.
  void finish(Profile& profile) const;

 private:
  struct Image {
    int64_t moment_ns = 0;
    std::vector<Tick> ticks;
    std::unordered_multimap<int64_t, const ThreadProfile*> unmatched;  // By thread id.
    std::vector<ThreadProfile> later_sums;
  };

  static const ThreadProfile* take_match(Image& image, const ThreadProfile& later);
  std::optional<ThreadProfile> cut_by(ThreadProfile later, const std::vector<const ThreadProfile*>& earlier,
                                      const Image& image) const;

  SinceOptions options_;
  std::map<std::string, Image> images_;
  std::set<std::string> run_ids_;
  bool has_common_run_ = false;
  int64_t first_moment_ns_ = INT64_MAX;
  std::set<std::string> left_out_;  // Images that ran at the time, but are not in the earlier reading.
};

}  // namespace hperf::input
