// The event pages of threads that have ended. They stay until running threads need the room, and then the least
// important go first, whichever thread they are from. One thread at a time.
#pragma once

#include "agent/calls/event_classes.h"
#include "agent/format/events.h"
#include "agent/recording/free_records.h"

namespace hperf::agent {

class EndedPages {
 public:
  // In events of the report.
  uint64_t weight() const { return weight_; }

  void adopt(format::Thread& thread);
  // There must be a page.
  void drop_least_important(const RemovalPermit& permit);
  void drop_all_of(format::Thread& thread, const RemovalPermit& permit);

 private:
  struct Class {
    format::EventPage* oldest;
    format::EventPage* newest;
  };

  void drop(format::EventPage& page);

  uint64_t weight_ = 0;
  uint64_t heap_weight_ = 0;
  Class classes_[kEventClasses] = {};
};

}  // namespace hperf::agent
