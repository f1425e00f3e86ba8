// The room of records that are no longer in any list, for new records of the same size.
#pragma once

#include <cstddef>

#include "agent/format/units.h"

namespace hperf::agent {

void free_record(format::Ref record, size_t size);
// Zeroed, or none.
format::Ref take_free_record(size_t size);
// For a new recording.
void forget_free_records();

// Records may be taken out of their lists only while this lives and is true: see Header::removals. One thread at a
// time.
class RemovalPermit {
 public:
  RemovalPermit();
  RemovalPermit(const RemovalPermit&) = delete;
  RemovalPermit& operator=(const RemovalPermit&) = delete;
  ~RemovalPermit();

  explicit operator bool() const { return granted_; }

 private:
  bool granted_;
};

}  // namespace hperf::agent
