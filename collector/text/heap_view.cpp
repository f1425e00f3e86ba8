#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "collector/analysis/overview.h"
#include "collector/analysis/wrappers.h"
#include "collector/support/text.h"
#include "collector/support/units.h"
#include "collector/text/site_table.h"
#include "collector/text/views.h"
#include "collector/text/wording.h"

namespace hperf::text {
namespace {

using analysis::SiteGroup;

// The figures of a site or of a group of them.
struct SiteFigures {
  const HeapCosts& costs;
  const MappedSizes& mapped;
};

struct HeapSection {
  std::string title;
  int64_t (*figure)(SiteFigures);
  Unit unit = Unit::kBytes;
  std::string (*detail)(SiteFigures) = nullptr;
  int64_t (*blocks)(SiteFigures) = nullptr;  // In place of a detail. A block may have no bytes, and still be a leak.
  int64_t least_whole = 0;                   // For the shares, where other threads have a part in it.
  bool with_sizes = false;
};

std::string blocks_text(int64_t size, int64_t blocks) {
  return blocks == 0 ? "nothing" : bytes(size) + " in " + count_of(blocks, "block");
}

class HeapPrinter {
 public:
  HeapPrinter(const Profile& profile, const Heap& heap, const HeapView& view, Terminal& out)
      : profile_(profile),
        heap_(heap),
        view_(view),
        out_(out),
        groups_(analysis::group_sites(profile, view.grouping)) {}

  void print_lost() const {
    print({.title = "Lost, with no pointer left to it" + in_all() +
                    blocks_text(heap_.totals.lost_bytes, heap_.totals.lost_blocks),
           .figure = [](SiteFigures of) { return of.costs.lost_bytes; },
           .blocks = [](SiteFigures of) { return of.costs.lost_blocks; }});
  }

  void print_kept() const {
    const HeapCosts& totals = heap_.totals;
    if (totals.leaks == totals.lost_blocks) return;
    print({.title = "Kept to the end" + in_all() +
                    blocks_text(totals.leaked_bytes - totals.lost_bytes, totals.leaks - totals.lost_blocks),
           .figure = [](SiteFigures of) { return of.costs.leaked_bytes - of.costs.lost_bytes; },
           .blocks = [](SiteFigures of) { return of.costs.leaks - of.costs.lost_blocks; }});
  }

  void print_leaked() const {
    print({.title =
               capitalized(leak_word(profile_)) + in_all() + blocks_text(heap_.totals.leaked_bytes, heap_.totals.leaks),
           .figure = [](SiteFigures of) { return of.costs.leaked_bytes; },
           .blocks = [](SiteFigures of) { return of.costs.leaks; }});
  }

  void print_peak() const {
    const Process& process = profile_.processes[heap_.peak_process];
    std::string title = "Peak" + of_whole_process() + bytes(heap_.totals.peak_bytes);
    if (const std::optional<ProcessHeap>& own = process.heap) {
      if (own->peak_error_bytes > 0) title += " (within " + bytes(own->peak_error_bytes) + ")";
      if (own->peak_time_ns) title += " after " + duration(*own->peak_time_ns - process.start_ns);
    }
    print({.title = title + in(process),
           .figure = [](SiteFigures of) { return of.costs.peak_bytes; },
           .least_whole = profile_.chosen_threads ? heap_.totals.peak_bytes : 0});
  }

  void print_allocations() const {
    const HeapCosts& totals = heap_.totals;
    print(
        {.title = fmt::format("Allocations: {}, of {} in all", format_count(totals.allocs), bytes(totals.alloc_bytes)),
         .figure = [](SiteFigures of) { return of.costs.allocs; },
         .unit = Unit::kCount,
         .detail = [](SiteFigures of) { return bytes(of.costs.alloc_bytes); },
         .with_sizes = view_.sizes});
    print({.title = "Temporaries, freed before the next allocation: " + format_count(totals.temporaries),
           .figure = [](SiteFigures of) { return of.costs.temporaries; },
           .unit = Unit::kCount,
           .detail = [](SiteFigures of) { return "of " + format_count(of.costs.allocs); }});
  }

  void print_mappings() const {
    if (!knows_mappings(profile_) || heap_.mapped_peak_process == kNone) return;
    print({.title = "Mapped beside the heap, at the peak" + of_whole_process() + bytes(heap_.mapped.peak_bytes) +
                    in(profile_.processes[heap_.mapped_peak_process]),
           .figure = [](SiteFigures of) { return of.mapped.peak_bytes; },
           .detail = [](SiteFigures of) { return bytes(of.costs.mapped_bytes) + " in all"; },
           .least_whole = heap_.mapped.peak_bytes});
  }

  void print_resident() const {
    const Process* process = largest_resident_process(profile_);
    if (process == nullptr) return;
    const ResidentPeak& peak = process->heap.value().resident.value();
    out_.heading(fmt::format("Resident at most: {}{}, without the profiler's own {}", bytes(peak.bytes), in(*process),
                             bytes(peak.profiler_bytes)));
    if (!peak.mapped_bytes) return;
    Table table({{""}, {"", 1}}, "");
    const auto add = [&](int64_t size, std::string what) {
      if (size > 0)
        table.add({fmt::format("{:>10}", bytes(size)), fmt::format("{:>6}", share(size, peak.bytes))},
                  {std::move(what)});
    };
    if (const std::optional<int64_t> other = peak.other_bytes()) {
      add(peak.heap_bytes, "heap");
      add(*peak.mapped_bytes, "mapped");
      add(*other, "the rest: code, globals, stacks, the allocator's spare memory");
    } else {
      add(*peak.mapped_bytes, "mapped");
      add(peak.bytes - *peak.mapped_bytes, "what was touched of " + bytes(peak.heap_bytes) + " of heap, and the rest");
    }
    table.print(out_);
  }

 private:
  // A peak is one process's, and leaks are all processes' together.
  std::string in_all() const { return has_several_heaps(profile_) ? ", in all processes together: " : ": "; }
  std::string of_whole_process() const { return profile_.chosen_threads ? " of the whole process: " : ": "; }
  std::string in(const Process& process) const {
    return profile_.processes.size() > 1 ? " in " + analysis::process_title(process) : "";
  }

  void print(const HeapSection& section) const {
    const auto figure_of = [&](const SiteGroup* group) { return section.figure({group->costs, group->mapped}); };
    const auto figure_of_site = [&](Index at) {
      return section.figure({heap_.sites[at].costs, heap_.sites[at].mapped});
    };
    std::vector<const SiteGroup*> groups;
    int64_t whole = 0;
    for (const SiteGroup& group : groups_) {
      if (figure_of(&group) > 0 || (section.blocks != nullptr && section.blocks({group.costs, group.mapped}) > 0))
        groups.push_back(&group);
      whole += figure_of(&group);
    }
    whole = std::max(whole, section.least_whole);
    std::stable_sort(groups.begin(), groups.end(),
                     [&](const SiteGroup* a, const SiteGroup* b) { return figure_of(a) > figure_of(b); });
    const int64_t count = std::ssize(groups);
    analysis::keep_top(groups, view_.top);
    out_.heading(section.title + (count > std::ssize(groups)
                                      ? fmt::format("; the top {} of {} sites", groups.size(), format_count(count))
                                      : ""));
    SiteTable table(profile_, view_);
    for (const SiteGroup* group : groups) {
      const SiteFigures figures{group->costs, group->mapped};
      table.add({fmt::format("{:>10}", format_amount(figure_of(group), section.unit)),
                 fmt::format("{:>6}", share(figure_of(group), whole)),
                 section.blocks != nullptr   ? count_of(section.blocks(figures), "block")
                 : section.detail != nullptr ? section.detail(figures)
                                             : ""},
                *group, heap_.sites[std::ranges::max(group->sites, {}, figure_of_site)], section.with_sizes);
    }
    table.print(out_);
  }

  const Profile& profile_;
  const Heap& heap_;
  const HeapView& view_;
  Terminal& out_;
  const std::vector<SiteGroup> groups_;
};

std::string explain_missing_search(const Profile& profile) {
  for (const Process& process : profile.processes) {
    if (!process.heap || process.heap->not_searched.empty()) continue;
    return fmt::format("Lost blocks are not told from kept ones: {} was not searched, because {}.{}",
                       analysis::process_title(process), process.heap->not_searched,
                       has_several_heaps(profile) ? " --process chooses another." : "");
  }
  return "";
}

std::string propose_wrapper(const Profile& profile, const Heap& heap) {
  const analysis::LikelyWrapper wrapper = analysis::find_likely_wrapper(profile);
  if (wrapper.functions.empty()) return "";
  std::string options;
  for (const Index function : wrapper.functions)
    options += " --alloc-fn " + shell_quote(display_name(profile.functions[function]));
  const std::string subject = wrapper.is_chain ? brief_name(profile.functions[wrapper.functions.back()]) + " makes"
                                               : count_of(std::ssize(wrapper.functions), "nameless function") + " make";
  return fmt::format("{} {} of the allocations, for {}. To see those instead, add{}", subject,
                     share(wrapper.allocs, heap.totals.allocs), count_of(wrapper.callers, "caller"), options);
}

void print_heap_notes(const Profile& profile, const Heap& heap, const analysis::ExcusedLeaks& excused, Terminal& out) {
  std::vector<std::string> apart;
  if (excused.runtime.leaks > 0)
    apart.push_back(blocks_text(excused.runtime.leaked_bytes, excused.runtime.leaks) + " of the runtime's own");
  if (excused.suppressed.leaks > 0)
    apart.push_back(blocks_text(excused.suppressed.leaked_bytes, excused.suppressed.leaks) + " suppressed");
  bool is_first = true;
  const auto say = [&](const std::string& text, Style style) {
    if (text.empty()) return;
    if (std::exchange(is_first, false)) out.gap();
    out.paragraph(text, style);
  };
  say(propose_wrapper(profile, heap), Style::kPlain);
  if (!apart.empty())
    say(fmt::format("Not counted as {}: {}.", leak_word(profile), fmt::join(apart, "; ")), Style::kFaint);
  if (heap.totals.leaks > 0) say(explain_missing_search(profile), Style::kFaint);
  if (heap.unknown_frees > 0)
    say(count_of(heap.unknown_frees, "free") + " of a block that was never seen allocated.", Style::kFaint);
  for (const std::string& note : analysis::process_notes(profile)) say(note, Style::kWarning);
}

}  // namespace

void print_heap(const Profile& profile, const analysis::ExcusedLeaks& excused, const HeapView& view, Terminal& out) {
  if (!profile.heap) return;
  const HeapPrinter printer(profile, *profile.heap, view, out);
  if (knows_lost_blocks(profile)) printer.print_lost();
  printer.print_peak();
  knows_lost_blocks(profile) ? printer.print_kept() : printer.print_leaked();
  printer.print_allocations();
  printer.print_mappings();
  printer.print_resident();
  print_heap_notes(profile, *profile.heap, excused, out);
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
              growth.group, analysis::largest_site(after, growth.group, &HeapCosts::leaked_bytes));
  }
  table.print(out);
  print_omitted(all, grown.size(), "site", out);
}

}  // namespace hperf::text
