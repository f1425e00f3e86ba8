#include "collector/input/thread_pairing.h"

#include "collector/input/merger.h"

namespace hperf::input {

FunctionPairing::FunctionPairing(const std::vector<Function>& later) {
  for (Index at = 0; at < std::ssize(later); ++at) by_identity_.try_emplace(identity_of(later[at]), at);
}

Pairs FunctionPairing::pair(const std::vector<Function>& earlier) const {
  Pairs pairs;
  for (const Function& function : earlier) {
    const auto found = by_identity_.find(identity_of(function));
    pairs.indices.push_back(found != by_identity_.end() ? found->second : kNotInLater);
  }
  return pairs;
}

RowPairing::RowPairing(const LargeVector<Row>& later) {
  for (Index at = 0; at < std::ssize(later); ++at)
    by_parent_and_function_.add(later[at].parent, later[at].function, at);
}

Pairs RowPairing::pair(const LargeVector<Row>& earlier, const Pairs& functions) const {
  Pairs pairs;
  for (const Row& row : earlier)
    pairs.indices.push_back(by_parent_and_function_.find(pairs[row.parent], functions[row.function]));
  return pairs;
}

std::vector<Index> FramePairing::places_of(const FrameTable& table, const Pairs* functions) {
  std::vector<Index> files, places;
  files.reserve(table.files.size());
  places.reserve(table.frames.size());
  for (const std::string& file : table.files) files.push_back(files_(file));
  for (const Frame& frame : table.frames) {
    const uint32_t line = lines_.add(KeyIndex::pair(frame.file != kNone ? files[frame.file] : kNone, frame.line));
    const Index function = functions != nullptr ? (*functions)[frame.function] : frame.function;
    places.push_back(Index(places_.add(KeyIndex::pair(function, 2 * line + (frame.inlined ? 1 : 0)))));
  }
  return places;
}

FramePairing::FramePairing(const FrameTable& later) {
  const std::vector<Index> places = places_of(later, nullptr);
  for (Index at = 0; at < std::ssize(places); ++at) by_parent_and_place_.add(later.frames[at].parent, places[at], at);
}

Pairs FramePairing::pair(const FrameTable& earlier, const Pairs& functions) {
  const std::vector<Index> places = places_of(earlier, &functions);
  Pairs pairs;
  for (size_t at = 0; at < places.size(); ++at)
    pairs.indices.push_back(by_parent_and_place_.find(pairs[earlier.frames[at].parent], places[at]));
  return pairs;
}

}  // namespace hperf::input
