#include "collector/totals/profile_thread.h"

#include <utility>

#include "collector/model/cpu.h"
#include "collector/totals/call_extremes.h"
#include "collector/totals/cpu_totals.h"
#include "collector/totals/heap_totals.h"
#include "collector/totals/process.h"
#include "collector/totals/thread_timeline.h"
#include "collector/totals/wait_totals.h"

namespace hperf::totals {
namespace {

// A thread may be pre-empted within the agent. That is taken out of its times, but is not the profiler's cost.
void set_overheads(const capture::Capture& capture, const capture::CapturedThread& thread, const CallTotals& totals,
                   Thread& described) {
  const double on_cpu = share_on_cpu(described.times);
  int64_t overhead_ns = totals.hooks_ns + capture::to_figure(double(totals.overhead_ns - totals.hooks_ns) * on_cpu);
  if (described.times) overhead_ns = std::min(overhead_ns, described.times->running_ns());
  described.overhead_ns = overhead_ns;
  described.heap_overhead_ns = std::min(overhead_ns, capture.time.ns(double(thread.record.cpu.in_heap_hooks) * on_cpu));
}

Thread describe_thread(const capture::Capture& capture, const capture::CapturedThread& thread,
                       const CallTotals& totals) {
  uint64_t filtered_calls = 0;
  for (const capture::CapturedNode& node : thread.nodes)
    filtered_calls += capture::has_flag(node, format::kExcluded) ? node.calls : 0;
  Thread described{.id = thread.record.tid,
                   .name = thread.name,
                   .main = thread.record.tid == capture.header.pid,
                   .start_ns = capture.time.wall_ns(thread.start),
                   .end_ns = capture.time.wall_ns(thread.end),
                   .filtered_calls = capture::bounded(filtered_calls),
                   .merged_threads = thread.record.folded_threads,
                   .times = times_of(capture, thread)};
  set_overheads(capture, thread, totals, described);
  for (const OpenFrame& frame : totals.open) described.open.push_back(frame.function);
  return described;
}

// The first `timed` of them were called, and the others only unwound.
std::vector<Function> describe_functions(const NamedImage& image, const FunctionTable& table, size_t timed) {
  std::vector<Function> functions;
  functions.reserve(table.size());
  for (const symbols::FunctionId id : table.keys()) {
    const symbols::NamedFunction& named = image.symbols.functions[id];
    functions.push_back(
        {.name = named.name,
         .signature = named.signature,
         .file = std::string(named.definition.file),
         .line = int32_t(std::min<uint32_t>(named.definition.line, INT32_MAX)),
         .module = std::string(named.module),
         .address = named.address,
         .kind = image.is_marker(id)                              ? FunctionKind::kMarker
                 : image.is_scope(id)                             ? FunctionKind::kScope
                 : functions.size() < timed || image.unhooked[id] ? FunctionKind::kFunction
                                                                  : FunctionKind::kUnwound,
         .system = named.system,
         .unhooked = image.unhooked[id],
         .allocator_wrapper = functions.size() >= timed && !image.is_marker(id) && image.filter.excludes(named)});
  }
  return functions;
}

}  // namespace

ThreadProfile profile_thread(const NamedImage& image, size_t which) {
  const capture::Capture& capture = image.capture;
  const capture::CapturedThread& thread = capture.threads[which];
  FunctionTable functions;
  CallTotals totals = total_calls(image, which, functions);
  const size_t timed_functions = functions.size();

  ThreadProfile profile{capture.run_id, capture.snapshot, image.process, describe_thread(capture, thread, totals)};
  EventOrder order = order_events(image, thread, totals, functions);
  profile.thread.events = std::ssize(order.steps);
  profile.thread.dropped_events = order.dropped;
  profile.play_timeline = [&capture, &thread, open = totals.open, order = std::move(order)](TimelineSink& sink) {
    play_steps(capture, thread, open, order, sink);
  };
  StackResolver stacks(image, totals, functions);
  TimeStacks time_stacks(image, thread, stacks);
  if (capture.has(format::kHeapRecorded)) profile.heap = total_heap(image, thread, stacks);
  if (profile.heap && capture.was_searched()) profile.optional_metrics = {"lost-blocks", "lost-bytes"};
  if (profile.heap && capture.has_mappings()) profile.optional_metrics.emplace_back("mapped-bytes");
  profile.unwound = stacks.take();
  total_samples(image, which, time_stacks, profile);
  if (capture.has(format::kWaitsRecorded)) total_waits(image, thread, time_stacks, profile);
  time_stacks.add_call_places();
  profile.time_stacks = time_stacks.take();
  profile.functions = describe_functions(image, functions, timed_functions);
  for (const FunctionBucket& row : totals.latency)
    profile.functions[row.function].latency.push_back({row.raw_ns, double(row.ns), row.calls});

  profile.extremes = find_extremes(capture, thread, totals);
  profile.rows = std::move(totals.rows);
  profile.estimated = std::move(totals.estimated);
  for (size_t counter = 0; counter < totals.counters.size(); ++counter) {
    profile.counters.push_back(capture.counted(thread, counter) ? std::optional(std::move(totals.counters[counter]))
                                                                : std::nullopt);
  }
  if (which == 0) profile.ticks = ticks_of(capture);
  if (which == 0 && profile.process.heap) profile.process.heap->curve = heap_curve(capture);
  return profile;
}

}  // namespace hperf::totals
