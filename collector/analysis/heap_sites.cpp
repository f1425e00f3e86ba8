#include "collector/analysis/heap_sites.h"

#include <algorithm>
#include <unordered_map>

#include "collector/analysis/wrappers.h"
#include "collector/support/hash.h"

namespace hperf::analysis {
namespace {

std::vector<uint64_t> function_hashes(const Profile& profile) {
  const std::hash<std::string> hash;
  std::vector<uint64_t> hashes;
  hashes.reserve(profile.functions.size());
  for (const Function& function : profile.functions) {
    hashes.push_back(
        mix_hash(mix_hash(mix_hash(0, hash(function.signature)), hash(function.file)), hash(function.module)));
  }
  return hashes;
}

}  // namespace

std::vector<SiteGroup> group_sites(const Profile& profile, Grouping grouping) {
  std::vector<SiteGroup> groups;
  if (!profile.heap) return groups;
  const std::vector<uint64_t> hashes = function_hashes(profile);
  std::unordered_map<uint64_t, size_t> positions;
  for (Index index = 0; index < static_cast<Index>(profile.heap->sites.size()); ++index) {
    const Site& site = profile.heap->sites[index];
    const std::vector<StackEntry> stack = stack_entries(profile, site, kMostSiteEntries);
    const size_t nearest = allocating_entry(profile, stack);
    const Index function = stack[nearest].function;
    uint64_t key = mix_hash(mix_hash(site.runtime ? 1 : 0, hashes[function]),
                            grouping == Grouping::kFunction ? profile.functions[function].line : stack[nearest].line);
    for (size_t at = nearest + 1; grouping == Grouping::kPath && at < stack.size(); ++at)
      key = mix_hash(mix_hash(key, hashes[stack[at].function]), stack[at].line);
    const auto [entry, added] = positions.try_emplace(key, groups.size());
    if (added) groups.push_back({stack[nearest], key, site.runtime});
    SiteGroup& group = groups[entry->second];
    if (grouping == Grouping::kFunction) {
      group.place.file = profile.functions[group.place.function].file;
      group.place.line = profile.functions[group.place.function].line;
    }
    group.costs += site.costs;
    group.mapped += site.mapped;
    for (const auto& [size, blocks] : site.sizes) group.sizes[size] += blocks;
    group.sites.push_back(index);
  }
  return groups;
}

const Site& largest_site(const Profile& profile, const SiteGroup& group, int64_t HeapCosts::*figure) {
  const std::vector<Site>& sites = profile.heap.value().sites;
  return sites[*std::max_element(group.sites.begin(), group.sites.end(),
                                 [&](Index a, Index b) { return sites[a].costs.*figure < sites[b].costs.*figure; })];
}

std::vector<SiteGrowth> site_growth(const Profile& before, const Profile& after, Grouping grouping) {
  std::unordered_map<uint64_t, HeapCosts> earlier;
  for (const SiteGroup& group : group_sites(before, grouping)) earlier[group.key] = group.costs;
  std::vector<SiteGrowth> grown;
  for (const SiteGroup& group : group_sites(after, grouping)) {
    const HeapCosts& was = earlier[group.key];
    if (group.costs.leaked_bytes > was.leaked_bytes)
      grown.push_back({group, group.costs.leaks - was.leaks, group.costs.leaked_bytes - was.leaked_bytes});
  }
  std::stable_sort(grown.begin(), grown.end(),
                   [](const SiteGrowth& a, const SiteGrowth& b) { return a.bytes > b.bytes; });
  return grown;
}

}  // namespace hperf::analysis
