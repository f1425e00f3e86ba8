#pragma once

#include "collector/model/profile.h"

namespace hperf::analysis {

// For each node of a tree, the node of the folded tree that takes its costs, and the one that takes its samples.
struct NodeMoves {
  std::vector<Index> costs;
  std::vector<Index> samples;
};

// The tree without the standard library's functions: their own costs go to the nearest caller that stays, and their
// callees move up. Only CPU time in a library such as libc stays apart, under the function that was called. What a
// thread's start-up code spends itself stays under its outermost function. Sums are kept.
CallTree fold_plumbing(const Profile& profile, const CallTree& tree, NodeMoves* moves = nullptr);

// Folds a profile's trees and ranks, and sums its functions again. What no function of the user's takes on goes to one
// marker, "[runtime]". The heap's sites and the samples are dropped, since their nodes are gone. A wait keeps only its
// frames.
NodeMoves hide_plumbing(Profile& profile);

// A path without the standard library's functions, but for the one that it ends inside.
std::vector<Index> without_plumbing(const Profile& profile, const std::vector<Index>& path);

}  // namespace hperf::analysis
