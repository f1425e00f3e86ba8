#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "collector/model/profile.h"

namespace hperf {

struct StackEntry {
  Index function = kNone;
  std::string file;  // Where it was at, or else where it is defined. Empty if unknown.
  int32_t line = 0;
  bool inlined = false;
};

// A site's stack, innermost first: its unwound frames and then its instrumented path, at most `limit` in all.
std::vector<StackEntry> site_stack(const Profile& profile, const Site& site, size_t limit = 256);

// The position in a stack of the user's nearest function. Without one, it is the nearest outside the standard
// library, or else the innermost. A site's stack is never empty.
size_t nearest_user_entry(const Profile& profile, const std::vector<StackEntry>& stack);

// The sites that share the line of the user's nearest function.
struct SiteGroup {
  StackEntry place;
  bool runtime = false;
  HeapCosts costs;
  std::map<int64_t, int64_t> sizes;
  std::vector<Index> sites;  // In Heap::sites.
};

std::vector<SiteGroup> group_sites(const Profile& profile);

}  // namespace hperf
