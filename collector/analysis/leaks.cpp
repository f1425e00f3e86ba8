#include "collector/analysis/leaks.h"

#include <algorithm>
#include <string_view>

#include "collector/support/error.h"
#include "collector/support/line_file.h"
#include "collector/support/pattern.h"
#include "collector/support/text.h"

namespace hperf::analysis {
namespace {

std::string to_wildcard(std::string_view pattern) {
  const bool from_start = pattern.starts_with('^');
  const bool to_end = pattern.ends_with('$');
  pattern.remove_prefix(from_start);
  pattern.remove_suffix(to_end);
  std::string wildcard = from_start ? "" : "*";
  for (const char letter : pattern) wildcard += letter == '*' ? std::string("*") : std::string{'\\', letter};
  return wildcard + (to_end ? "" : "*");
}

// For each site, whether anything on its stack matches.
std::vector<bool> matching_sites(const Profile& profile, const Heap& heap, const std::string& wildcard) {
  std::vector<bool> functions, nodes, frames, sites;
  for (const Function& function : profile.functions) {
    functions.push_back(matches(wildcard, function.name) || matches(wildcard, function.signature) ||
                        matches(wildcard, display_name(function)) || matches(wildcard, function.file) ||
                        matches(wildcard, function.module));
  }
  for (const Node& node : profile.tree.nodes)
    nodes.push_back(functions[node.function] || (node.parent != kNone && nodes[node.parent]));
  for (const Frame& frame : profile.unwound.frames)
    frames.push_back(functions[frame.function] || (frame.parent != kNone && frames[frame.parent]));
  const auto in_chain = [&](Index frame) { return frame != kNone && frames[frame]; };
  for (const Site& site : heap.sites)
    sites.push_back(nodes[site.node] || in_chain(site.frame) || in_chain(site.off_path));
  return sites;
}

void excuse(Profile& profile, Heap& heap, Site& site, HeapCosts& excused) {
  const HeapCosts leaked = {.leaks = site.costs.leaks,
                            .leaked_bytes = site.costs.leaked_bytes,
                            .lost_blocks = site.costs.lost_blocks,
                            .lost_bytes = site.costs.lost_bytes};
  excused += leaked;
  Node& node = profile.tree.nodes[site.node];
  site.costs -= leaked;
  heap.totals -= leaked;
  node.costs -= leaked;
  profile.functions[node.function].costs -= leaked;
}

}  // namespace

std::vector<std::string> read_suppressions(const std::string& path) {
  constexpr std::string_view kPrefix = "leak:";
  std::vector<std::string> patterns;
  for (const Rule& rule : read_rules(path)) {
    const std::string_view pattern =
        rule.text.starts_with(kPrefix) ? trim(std::string_view(rule.text).substr(kPrefix.size())) : "";
    if (pattern.empty())
      throw InputError(rule.origin + ": expected leak:PATTERN, but found \"" + rule.text.substr(0, 60) + "\"");
    patterns.emplace_back(pattern);
  }
  return patterns;
}

ExcusedLeaks excuse_leaks(Profile& profile, const std::vector<std::string>& patterns) {
  ExcusedLeaks excused;
  if (!profile.heap) return excused;
  Heap& heap = *profile.heap;
  std::vector<bool> suppressed(heap.sites.size());
  for (const std::string& pattern : patterns) {
    const std::vector<bool> matching = matching_sites(profile, heap, to_wildcard(pattern));
    bool used = false;
    for (size_t site = 0; site < matching.size(); ++site) {
      if (matching[site] && heap.sites[site].costs.leaks > 0) suppressed[site] = used = true;
    }
    if (!used) excused.unused_patterns.push_back(pattern);
  }
  for (size_t at = 0; at < heap.sites.size(); ++at) {
    Site& site = heap.sites[at];
    if (site.runtime || suppressed[at])
      excuse(profile, heap, site, site.runtime ? excused.runtime : excused.suppressed);
  }
  return excused;
}

}  // namespace hperf::analysis
