#include "agent/calls/call_places.h"

#include "agent/recording/modules.h"
#include "agent/recording/recording.h"

namespace hperf::agent {

void CallPlaces::add(uint64_t id, const ShadowFrame& frame, uintptr_t return_address, bool is_inlined) {
  // Each costs the collector a look-up, and waits need the rest of the shared records.
  constexpr uint32_t kMostPlaces = format::kMaxSharedRecords / 5;
  const format::Node& caller = *(&frame)[-1].node;
  if (!seen_.put(id, true) || frame.function->scope_name != 0) return;
  // A thread's first call comes from the runtime, and calibration runs before the image counts as instrumented.
  if (caller.function == 0 || (header().flags & format::kInstrumented) == 0) return;
  if (load_relaxed(g_process_records.shared_count) >= kMostPlaces) return;
  const format::CodeAddress place = locate(return_address);
  shared_record<format::CallPlace>(id, [&](format::CallPlace& record) {
    record = {0, is_inlined, frame.function->address, place};
    Placed<format::CallPlace>{&record, ref_of(&record)}.publish(header().call_places);
  });
}

}  // namespace hperf::agent
