#include "agent/stacks/code_places.h"

#include <algorithm>

#include "agent/recording/recording.h"

namespace hperf::agent {

format::Ref code_place_of(std::span<const format::CodeAddress> frames) {
  frames = frames.first(std::min<size_t>(frames.size(), format::kMaxCodePlaceFrames));
  uint64_t id = hash_text("code place");
  for (const format::CodeAddress frame : frames) id = mix(id, frame);
  return shared_record<format::CodePlace>(id, [&](format::CodePlace& place) {
    place.frame_count = frames.size();
    std::copy(frames.begin(), frames.end(), place.frames);
  });
}

}  // namespace hperf::agent
