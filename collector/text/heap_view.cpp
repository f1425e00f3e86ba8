#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "collector/analysis/overview.h"
#include "collector/support/text.h"
#include "collector/support/units.h"
#include "collector/text/views.h"
#include "collector/text/wording.h"

namespace hperf::text {
namespace {

constexpr size_t kMostFrames = 12;
constexpr size_t kFramesOfAPath = 4;

struct HeapSection {
  std::string title;
  int64_t HeapCosts::*figure;
  Unit unit;
  std::string (*detail)(const HeapCosts&);
};

// Rows of sites, each followed by its stack and sizes if those are wanted.
class SiteTable {
 public:
  SiteTable(const Profile& profile, const HeapView& view) : profile_(profile), view_(view) {}

  void add(std::vector<Cell> cells, const analysis::SiteGroup& group, int64_t HeapCosts::*figure) {
    Subject subject = subject_at(group.place);
    if (subject.place.empty() && group.place.line == 0)
      subject.place = callee_of(analysis::largest_site(profile_, group, figure));
    if (group.runtime) subject.lead = "runtime: ";
    table_.add(std::move(cells), std::move(subject));
    if (view_.stacks || view_.grouping == analysis::Grouping::kPath)
      add_stack(analysis::largest_site(profile_, group, figure));
    if (!view_.sizes || figure != &HeapCosts::allocs) return;
    for (const auto& [size, blocks] : group.sizes)
      add_below({fmt::format("{} of up to {}", count_of(blocks, "block"), bytes(size))});
  }

  void print(Terminal& out) const { table_.print(out); }

 private:
  Subject subject_at(const analysis::StackEntry& entry) const {
    return subject_of(profile_.functions[entry.function], entry.file, entry.line);
  }

  // In a stripped program, the library function that was called says more than the caller's address.
  std::string callee_of(const Site& site) const {
    const std::vector<analysis::StackEntry> stack = analysis::stack_entries(profile_, site);
    const size_t nearest = analysis::nearest_user_entry(profile_, stack);
    return nearest == 0 ? "" : "through " + brief_name(profile_.functions[stack[nearest - 1].function]);
  }

  void add_below(Subject subject) {
    subject.lead.insert(0, "  ");
    table_.add({{}, {}, {}}, std::move(subject));
  }

  // From the library call that the user's function made, out through the user's own callers.
  void add_stack(const Site& site) {
    const std::vector<analysis::StackEntry> stack = analysis::stack_entries(profile_, site);
    const size_t nearest = analysis::nearest_user_entry(profile_, stack);
    if (view_.stacks && nearest > 0) add_frame("through ", stack[nearest - 1]);
    size_t shown = 0;
    for (size_t at = nearest + 1; at < stack.size(); ++at) {
      if (is_plumbing(profile_.functions[stack[at].function]) ||
          profile_.functions[stack[at].function].name == "_start")
        continue;
      if (shown++ == (view_.stacks ? kMostFrames : kFramesOfAPath)) return add_below({"..."});
      add_frame(stack[at - 1].inlined ? "inlined in " : "from ", stack[at]);
    }
  }

  void add_frame(const char* lead, const analysis::StackEntry& entry) {
    Subject subject = subject_at(entry);
    subject.lead = lead;
    add_below(std::move(subject));
  }

  const Profile& profile_;
  const HeapView& view_;
  Table table_{{{""}, {"", 1}, {"", 2}}, ""};
};

void print_section(const Profile& profile, const std::vector<analysis::SiteGroup>& all, const HeapSection& section,
                   const HeapView& view, Terminal& out) {
  std::vector<const analysis::SiteGroup*> groups;
  int64_t whole = 0;
  for (const analysis::SiteGroup& group : all) {
    // A block may have no bytes, and still be a leak.
    if (group.costs.*section.figure > 0 || (section.figure == &HeapCosts::leaked_bytes && group.costs.leaks > 0))
      groups.push_back(&group);
    whole += group.costs.*section.figure;
  }
  if (section.figure == &HeapCosts::peak_bytes && profile.chosen_threads && profile.heap)
    whole = std::max(whole, profile.heap->totals.peak_bytes);
  std::stable_sort(groups.begin(), groups.end(), [&](const analysis::SiteGroup* a, const analysis::SiteGroup* b) {
    return a->costs.*section.figure > b->costs.*section.figure;
  });
  const size_t count = groups.size();
  analysis::keep_top(groups, view.top);
  out.heading(section.title + (count > groups.size() ? fmt::format("; the top {} of {} sites", groups.size(),
                                                                   format_count(static_cast<int64_t>(count)))
                                                     : ""));
  SiteTable table(profile, view);
  for (const analysis::SiteGroup* group : groups) {
    const int64_t value = group->costs.*section.figure;
    table.add({fmt::format("{:>10}", format_amount(value, section.unit)), fmt::format("{:>6}", share(value, whole)),
               section.detail(group->costs)},
              *group, section.figure);
  }
  table.print(out);
}

std::string blocks_text(const HeapCosts& costs) {
  return bytes(costs.leaked_bytes) + " in " + count_of(costs.leaks, "block");
}

std::string peak_title(const Profile& profile, const Heap& heap) {
  const Process& process = profile.processes[heap.peak_process];
  std::string title =
      (profile.chosen_threads ? "Peak of the whole process: " : "Peak: ") + bytes(heap.totals.peak_bytes);
  if (!process.heap) return title;
  if (process.heap->peak_error_bytes > 0) title += " (within " + bytes(process.heap->peak_error_bytes) + ")";
  if (process.heap->peak_time_ns) title += " after " + duration(*process.heap->peak_time_ns - process.start_ns);
  return profile.processes.size() > 1 ? title + " in " + analysis::process_title(process) : title;
}

}  // namespace

void print_heap(const Profile& profile, const analysis::ExcusedLeaks& excused, const HeapView& view, Terminal& out) {
  if (!profile.heap) return;
  const Heap& heap = *profile.heap;
  const HeapCosts& totals = heap.totals;
  const std::vector<analysis::SiteGroup> groups = analysis::group_sites(profile, view.grouping);
  const std::string leaked = capitalized(leak_word(profile));
  const HeapSection sections[] = {
      {peak_title(profile, heap), &HeapCosts::peak_bytes, Unit::kBytes, [](const HeapCosts&) { return std::string(); }},
      {leaked + ": " + (totals.leaks == 0 ? "nothing" : blocks_text(totals)), &HeapCosts::leaked_bytes, Unit::kBytes,
       [](const HeapCosts& costs) { return count_of(costs.leaks, "block"); }},
      {fmt::format("Allocations: {}, of {} in all", format_count(totals.allocs), bytes(totals.alloc_bytes)),
       &HeapCosts::allocs, Unit::kCount, [](const HeapCosts& costs) { return bytes(costs.alloc_bytes); }},
      {fmt::format("Temporaries, freed before the next allocation: {}", format_count(totals.temporaries)),
       &HeapCosts::temporaries, Unit::kCount,
       [](const HeapCosts& costs) { return "of " + format_count(costs.allocs); }},
  };
  for (const HeapSection& section : sections) print_section(profile, groups, section, view, out);

  std::vector<std::string> apart;
  if (excused.runtime.leaks > 0) apart.push_back(blocks_text(excused.runtime) + " of the runtime's own");
  if (excused.suppressed.leaks > 0) apart.push_back(blocks_text(excused.suppressed) + " suppressed");
  const std::vector<std::string> notes = analysis::process_notes(profile);
  if (!apart.empty() || heap.unknown_frees > 0 || !notes.empty()) out.gap();
  if (!apart.empty()) out.paragraph(fmt::format("Not counted as leaks: {}.", fmt::join(apart, "; ")), Style::kFaint);
  if (heap.unknown_frees > 0)
    out.paragraph(count_of(heap.unknown_frees, "free") + " of a block that was never seen allocated.", Style::kFaint);
  for (const std::string& note : notes) out.paragraph(note, Style::kWarning);
}

void print_heap_growth(const Profile& before, const Profile& after, const HeapView& view, Terminal& out) {
  if (!before.heap || !after.heap) return;
  const int64_t was = before.heap->totals.leaked_bytes;
  const int64_t is = after.heap->totals.leaked_bytes;
  out.heading(fmt::format("Live heap: from {} to {} ({}{}) in {}", bytes(was), bytes(is), is >= was ? "+" : "",
                          bytes(is - was), duration(after.end_ns - before.end_ns)));
  std::vector<analysis::SiteGrowth> grown = analysis::site_growth(before, after, view.grouping);
  if (grown.empty()) return out.paragraph("No site grew.");
  const size_t all = grown.size();
  analysis::keep_top(grown, view.top);
  SiteTable table(after, view);
  for (const analysis::SiteGrowth& growth : grown) {
    table.add({{"+" + bytes(growth.bytes), Style::kBad},
               (growth.blocks >= 0 ? "+" : "") + count_of(growth.blocks, "block"),
               "now " + bytes(growth.group.costs.leaked_bytes)},
              growth.group, &HeapCosts::leaked_bytes);
  }
  table.print(out);
  print_omitted(all, grown.size(), "site", out);
}

}  // namespace hperf::text
