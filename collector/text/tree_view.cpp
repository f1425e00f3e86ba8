#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "collector/analysis/call_graph.h"
#include "collector/model/cpu.h"
#include "collector/support/units.h"
#include "collector/symbols/shown_name.h"
#include "collector/text/views.h"
#include "collector/text/wording.h"

namespace hperf::text {
namespace {

constexpr size_t kMostFunctions = 5;

std::string noun_of(const Profile& profile, const Metric& metric) {
  return std::string(metric.call_cost == &CallCosts::self_ns         ? "time"
                     : metric.stack_cost == &StackCosts::cpu_self_ns ? "CPU time"
                                                                     : title_of(profile, metric));
}

// With the lines that make the call or, where none is known, just its file.
Subject caller_of(const Profile& profile, const analysis::CallEdge& edge, const analysis::CallLines& lines) {
  constexpr size_t kMostLines = 4;
  if (edge.caller == kNone) return {"(the start of a thread)"};
  const Function& caller = profile.functions[edge.caller];
  const auto found = lines.find({edge.caller, edge.callee});
  if (found == lines.end()) return subject_of(caller, caller.file, 0);
  const std::vector<analysis::StackEntry>& places = found->second;
  Subject subject = subject_of(caller);
  subject.place = symbols::short_location(places[0].file, places[0].line);
  for (size_t at = 1; at < std::min(places.size(), kMostLines); ++at) {
    subject.place +=
        ", " + (places[at].file == places[at - 1].file ? std::to_string(places[at].line)
                                                       : symbols::short_location(places[at].file, places[at].line));
  }
  if (places.size() > kMostLines) subject.place += ", ...";
  return subject;
}

// Shows the callers if it has their lines, and else the callees.
void print_edges(const Profile& profile, std::vector<analysis::CallEdge> edges, const analysis::CallLines* lines,
                 const Metric& metric, size_t top, Terminal& out) {
  if (edges.empty()) return;
  std::stable_sort(edges.begin(), edges.end(), [](const analysis::CallEdge& a, const analysis::CallEdge& b) {
    return a.inclusive[0] > b.inclusive[0];
  });
  const size_t all = edges.size();
  analysis::keep_top(edges, top);
  Table table({{noun_of(profile, metric)}, {"calls"}}, lines != nullptr ? "called by" : "calls into");
  const bool has_calls = has_timed_calls(profile) || !is_sampled(profile);
  for (const analysis::CallEdge& edge : edges) {
    const Function& callee = profile.functions[edge.callee];
    table.add(
        {edge.recursive ? "recursion"
                        : format_value(metric.marked(edge.inclusive[0], callee.costs.estimated || callee.total_range),
                                       metric.unit),
         !has_calls                           ? ""
         : callee.timed() && !callee.unhooked ? format_count(edge.calls)
                                              : kMissing},
        lines != nullptr ? caller_of(profile, edge, *lines) : subject_of(callee));
  }
  out.gap();
  table.print(out);
  print_omitted(all, edges.size(), "function", out);
}

}  // namespace

void print_tree(const Profile& profile, const TreeView& view, Terminal& out) {
  const Metric metric = require_path_metric(profile, view.metric);
  int64_t whole = 0;
  for (Index node = 0; node < static_cast<Index>(profile.tree.nodes.size()); ++node)
    whole += metric.of(profile.tree, node);
  const analysis::TreeLimits limits{std::llround(std::ceil(static_cast<double>(whole) * view.min_percent / 100)),
                                    view.max_depth};
  const std::vector<analysis::TreeLine> rows =
      (view.inverted ? analysis::inverted_rows : analysis::top_down_rows)(profile.tree, metric, limits);

  Table table({{view.inverted ? "self" : "total"}, {"share", 2}, {"self", 1}, {"calls", 3}}, "function");
  bool estimated = false;
  bool rough = false;
  bool cut = false;
  for (const analysis::TreeLine& row : rows) {
    const Function& function = profile.functions[row.function];
    if (!function.timed() && row.value == 0) continue;
    Subject subject = subject_of(function);
    subject.lead.assign(2 * static_cast<size_t>(row.depth), ' ');
    if (row.cut) subject.mark = " ...";
    table.add(
        {format_value(
             metric.marked(row.value, row.estimated || (view.inverted ? function.self_range : function.total_range)),
             metric.unit),
         share(row.value, whole),
         view.inverted ? ""
                       : format_value(metric.marked(row.self, row.self_estimated || function.self_range), metric.unit),
         row.calls > 0 ? (function.unhooked ? "≥" : "") + format_count(row.calls) : ""},
        std::move(subject));
    estimated |= (row.estimated || row.self_estimated) && metric.is_timed();
    rough |= (function.total_range || function.self_range) && metric.is_timed();
    cut |= row.cut;
  }
  out.heading(fmt::format(
      fmt::runtime(view.inverted ? "Each function's own {}, shared out among its callers" : "Call tree by {}"),
      noun_of(profile, metric)));
  table.print(out);
  if (estimated) print_estimate_legend(out);
  if (rough) out.paragraph("rough: the hooks' cost drowns it; --metric cpu-ns goes by samples", Style::kFaint, "~ ");
  if (cut) out.paragraph("goes deeper; --max-depth shows more", Style::kFaint, "... ");
  if (view.min_percent > 0)
    out.paragraph(fmt::format("Paths under {}% are left out; --min-percent 0 shows all.", view.min_percent),
                  Style::kFaint);
}

void print_callers_and_callees(const Profile& profile, const std::vector<Index>& functions,
                               const analysis::CallLines& lines, const std::string& metric_name, size_t top,
                               Terminal& out) {
  // A function without hooks has only its samples.
  const bool is_timed = std::ranges::any_of(
      functions, [&](Index at) { return profile.functions[at].timed() && !profile.functions[at].unhooked; });
  const Metric metric = require_path_metric(
      profile,
      metric_name.empty() && !is_timed && has_timed_calls(profile) && is_sampled(profile) ? "cpu-ns" : metric_name);
  const std::vector<analysis::CallEdge> edges = analysis::call_edges(profile.tree, {metric});
  std::vector<Index> shown = functions;
  std::stable_sort(shown.begin(), shown.end(), [&](Index a, Index b) {
    return std::pair(profile.functions[a].costs.total_ns, profile.functions[a].cpu_total_ns) >
           std::pair(profile.functions[b].costs.total_ns, profile.functions[b].cpu_total_ns);
  });
  if (top != 0) analysis::keep_top(shown, kMostFunctions);
  for (const Index function : shown) {
    out.heading(profile.functions[function].signature);
    print_function_table(profile, {function},
                         has_timed_calls(profile) && metric.source == Source::kSamples ? "cpu-total" : "", out);
    std::vector<analysis::CallEdge> callers, callees;
    for (const analysis::CallEdge& edge : edges) {
      if (edge.callee == function &&
          (edge.calls > 0 || edge.inclusive[0] > 0 || edge.recursive || !is_sampled(profile)))
        callers.push_back(edge);
      if (edge.caller == function && (edge.calls > 0 || edge.inclusive[0] > 0)) callees.push_back(edge);
    }
    print_edges(profile, std::move(callers), &lines, metric, top, out);
    print_edges(profile, std::move(callees), nullptr, metric, top, out);
  }
  print_omitted(functions.size(), shown.size(), "matching function", out);
}

}  // namespace hperf::text
