// Two readings of a thread number their functions, rows and frames in different ways. Each of these indexes a table of
// the later reading once, and then pairs any number of earlier ones with it.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "collector/model/thread_profile.h"
#include "collector/support/interner.h"
#include "collector/support/key_index.h"

namespace hperf::input {

// For what the later reading lacks.
inline constexpr Index kNotInLater = -2;

// From the earlier reading's indices to the later one's.
struct Pairs {
  std::vector<Index> indices;

  Index operator[](Index earlier) const { return earlier == kNone ? kNone : indices[earlier]; }
};

// Finds the first item that has a pair of numbers.
class PairIndex {
 public:
  void add(Index first, Index second, Index item) {
    if (keys_.add(KeyIndex::pair(first, second)) == items_.size()) items_.push_back(item);
  }
  Index find(Index first, Index second) const {
    const uint32_t key = keys_.find(KeyIndex::pair(first, second));
    return key != kNoIndex ? items_[key] : kNotInLater;
  }

 private:
  KeyIndex keys_;
  std::vector<Index> items_;
};

class FunctionPairing {
 public:
  explicit FunctionPairing(const std::vector<Function>& later);
  Pairs pair(const std::vector<Function>& earlier) const;

 private:
  std::unordered_map<std::string, Index> by_identity_;
};

class RowPairing {
 public:
  explicit RowPairing(const LargeVector<Row>& later);
  Pairs pair(const LargeVector<Row>& earlier, const Pairs& functions) const;

 private:
  PairIndex by_parent_and_function_;
};

class FramePairing {
 public:
  explicit FramePairing(const FrameTable& later);
  Pairs pair(const FrameTable& earlier, const Pairs& functions);

 private:
  // Numbers each frame's function and position.
  std::vector<Index> places_of(const FrameTable& table, const Pairs* functions);

  Interner files_;
  KeyIndex lines_;
  KeyIndex places_;
  PairIndex by_parent_and_place_;
};

}  // namespace hperf::input
