#include "collector/text/site_table.h"

#include <fmt/format.h>

#include <utility>

#include "collector/analysis/wrappers.h"
#include "collector/support/key_index.h"
#include "collector/support/units.h"
#include "collector/text/wording.h"

namespace hperf::text {
namespace {

constexpr size_t kMostFrames = 12;
constexpr size_t kFramesOfAPath = 4;

void add_below(Table& table, Subject subject) {
  subject.lead.insert(0, "  ");
  table.add({{}, {}, {}}, std::move(subject));
}

}  // namespace

void SiteTable::add(std::vector<Cell> cells, const analysis::SiteGroup& group, const Site& site, bool with_sizes) {
  std::vector<analysis::StackEntry> stack = analysis::stack_entries(profile_, site, analysis::kMostSiteEntries);
  const size_t own = analysis::allocating_entry(profile_, stack);
  rows_.push_back({std::move(cells), &group, std::move(stack), own, with_sizes});
}

// The stacks form a tree, from the inside out. A stack that ends counts as a branch of it too.
std::vector<std::vector<bool>> SiteTable::find_forks() const {
  KeyIndex places, nodes;
  std::vector<int> branches = {0};  // Of the root, and then of each node.
  std::vector<std::vector<uint32_t>> parents;
  for (const Row& row : rows_) {
    parents.emplace_back(row.stack.size());
    uint32_t parent = 0;
    for (size_t at = row.own; at < row.stack.size(); ++at) {
      parents.back()[at] = parent;
      const uint32_t place = places.add(KeyIndex::pair(row.stack[at].function, row.stack[at].line));
      const uint32_t node = 1 + nodes.add(KeyIndex::pair(parent, place));
      if (node == branches.size()) {
        ++branches[parent];
        branches.push_back(0);
      }
      parent = node;
    }
    ++branches[parent];
  }
  std::vector<std::vector<bool>> forks;
  for (const std::vector<uint32_t>& path : parents) {
    forks.emplace_back();
    for (const uint32_t parent : path) forks.back().push_back(branches[parent] > 1);
  }
  return forks;
}

Subject SiteTable::subject_at(const analysis::StackEntry& entry, const char* lead) const {
  Subject subject = subject_of(profile_.functions[entry.function], entry.file, entry.line);
  subject.lead = lead;
  return subject;
}

// From the call that the user's function made, out through the user's own callers.
void SiteTable::add_stack(Table& table, const Row& row, const std::vector<bool>& forks) const {
  if (view_.stacks && row.own > 0) add_below(table, subject_at(row.stack[row.own - 1], "through "));
  size_t shown = 0;
  bool has_gap = false;
  for (size_t at = row.own + 1; at < row.stack.size(); ++at) {
    const Function& function = profile_.functions[row.stack[at].function];
    const bool tells_apart = view_.grouping == analysis::Grouping::kPath && forks[at];
    if (!tells_apart && (is_plumbing(function) || function.name == "_start")) continue;
    if (!tells_apart && shown >= (view_.stacks ? kMostFrames : kFramesOfAPath)) {
      has_gap = true;
      continue;
    }
    if (std::exchange(has_gap, false)) add_below(table, {"..."});
    add_below(table, subject_at(row.stack[at], row.stack[at - 1].inlined ? "inlined in " : "from "));
    ++shown;
  }
  if (has_gap) add_below(table, {"..."});
}

void SiteTable::print(Terminal& out) const {
  Table table({{""}, {"", 1}, {"", 2}}, "");
  const std::vector<std::vector<bool>> forks = find_forks();
  for (size_t at = 0; at < rows_.size(); ++at) {
    const Row& row = rows_[at];
    Subject subject = subject_at(row.group->place, row.group->runtime ? "runtime: " : "");
    // In a stripped program, the library function that was called says more than the caller's address.
    if (subject.place.empty() && row.group->place.line == 0 && row.own > 0)
      subject.place = "through " + brief_name(profile_.functions[row.stack[row.own - 1].function]);
    table.add(row.cells, std::move(subject));
    if (view_.stacks || view_.grouping == analysis::Grouping::kPath) add_stack(table, row, forks[at]);
    if (!row.with_sizes) continue;
    for (const auto& [size, blocks] : row.group->sizes)
      add_below(table, {fmt::format("{} of up to {}", count_of(blocks, "block"), bytes(size))});
  }
  table.print(out);
}

}  // namespace hperf::text
