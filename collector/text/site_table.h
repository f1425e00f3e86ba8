#pragma once

#include <vector>

#include "collector/text/table.h"
#include "collector/text/views.h"

namespace hperf::text {

// Rows of allocation sites, each followed by its stack and sizes if those are wanted.
class SiteTable {
 public:
  SiteTable(const Profile& profile, const HeapView& view) : profile_(profile), view_(view) {}

  // Takes three cells. `site` is the one of the group whose stack is shown.
  void add(std::vector<Cell> cells, const analysis::SiteGroup& group, const Site& site, bool with_sizes = false);
  void print(Terminal& out) const;

 private:
  struct Row {
    std::vector<Cell> cells;
    const analysis::SiteGroup* group;
    std::vector<analysis::StackEntry> stack;
    size_t own;  // The row's own entry in `stack`.
    bool with_sizes;
  };

  // For each entry of each row's stack: whether it is the first in which that differs from some other row's.
  std::vector<std::vector<bool>> find_forks() const;
  Subject subject_at(const analysis::StackEntry& entry, const char* lead = "") const;
  void add_stack(Table& table, const Row& row, const std::vector<bool>& forks) const;

  const Profile& profile_;
  const HeapView& view_;
  std::vector<Row> rows_;
};

}  // namespace hperf::text
