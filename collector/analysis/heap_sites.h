#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "collector/analysis/stacks.h"

namespace hperf::analysis {

// Of a site's stack. It is more than an unwound one has, so that the marker at the end of that is not cut off.
inline constexpr size_t kMostSiteEntries = 1024;

// What sites must share to be summed: the user's nearest function that is no wrapper, also the line in it, or also all
// its callers.
enum class Grouping : uint8_t { kFunction, kLine, kPath };

struct SiteGroup {
  StackEntry place;
  uint64_t key = 0;  // The same in another profile of the same program.
  bool runtime = false;
  HeapCosts costs;
  std::map<int64_t, int64_t> sizes;
  std::vector<Index> sites;  // In Heap::sites.
  MappedSizes mapped;
};

std::vector<SiteGroup> group_sites(const Profile& profile, Grouping grouping = Grouping::kLine);

// The group's site that has the most of a figure.
const Site& largest_site(const Profile& profile, const SiteGroup& group, int64_t HeapCosts::*figure);

struct SiteGrowth {
  SiteGroup group;  // Of the later profile.
  int64_t blocks = 0;
  int64_t bytes = 0;
};

// The groups that hold more live bytes in `after` than in `before`, largest growth first.
std::vector<SiteGrowth> site_growth(const Profile& before, const Profile& after, Grouping grouping);

}  // namespace hperf::analysis
