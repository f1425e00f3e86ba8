#pragma once

#include <random>
#include <string>
#include <vector>

#include "collector/model/profile.h"

namespace hperf {

// Names that start with "std::" belong to the standard library.
inline Profile profile_with(const std::vector<std::string>& names) {
  Profile profile;
  profile.processes.push_back({.instrumented = true});
  for (const std::string& name : names)
    profile.functions.push_back({.name = name, .signature = name + "()", .system = name.starts_with("std::")});
  return profile;
}

// A consistent tree, with recursion and with the standard library at any depth.
inline Profile random_profile(unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](size_t limit) { return static_cast<Index>(random() % limit); };
  Profile profile = profile_with({"a", "b", "c", "d", "std::x", "std::y"});
  profile.heap.emplace();
  TreeBuilder builder;
  for (int step = 1 + below(60); step > 0; --step) {
    const Index parent = below(builder.tree().nodes.size() + 1) - 1;
    const Index node = builder.child(parent, below(profile.functions.size()));
    const int64_t ns = below(1000);
    builder.costs(node) += Costs{{.calls = 1 + below(9), .self_ns = ns}, {.allocs = below(5)}};
    for (Index at = node; at != kNone; at = builder.tree().nodes[at].parent) builder.costs(at).total_ns += ns;
  }
  profile.tree = builder.take();
  set_outermost_times(profile.tree);
  sum_functions(profile);
  return profile;
}

}  // namespace hperf
