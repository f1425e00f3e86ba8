// The page places samples, waits and open calls in the tree, so that it can sum those of any stretch of the run.
#pragma once

#include <vector>

#include "collector/model/profile.h"

namespace hperf::page {

// Each gives a node of the profile's tree, or kNone.
class NodeFinder {
 public:
  explicit NodeFinder(const Profile& profile);

  // That of the innermost frame.
  Index of_stack(const Stack& stack) const;
  // Outermost first. Recursion that the recording folded goes on where it was.
  Index of_path(const std::vector<Index>& functions) const;

 private:
  Index child(Index parent, Index function) const;

  const std::vector<Frame>& frames_;
  KeyIndex paths_;
};

}  // namespace hperf::page
