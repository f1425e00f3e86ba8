// Notes now and then what a site holds, so that any stretch of the heap's curve can be split by function.
//
// A site is looked at when it moves the curve, and whenever its count of allocations or of frees has grown by a small
// share. So what is missed between two looks is small beside the peak, and beside the site's own counts.
#pragma once

#include "agent/base/id_map.h"
#include "agent/recording/recording.h"

namespace hperf::agent {

class SiteHistory {
 public:
  // For a new recording.
  static void reset_process();
  static void free_points(const format::Thread& thread);
  void start(Arena& arena, format::Thread& thread);
  void clear() { latest_.clear(); }

  // True up to 32, and then 16 times in each doubling.
  static bool is_milestone(uint64_t count) { return (count & -count) << 5 > count; }

  // `now` may be 0 if the clock has not been read.
  void look_at(format::Ref site, format::Ticks now);

 private:
  format::SitePoint* add_point(format::Ref site, format::Ticks now);

  Arena* arena_;
  format::Thread* thread_;
  IdMap<format::SitePoint*> latest_;
};

}  // namespace hperf::agent
