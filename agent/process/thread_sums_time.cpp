// The part of ThreadSums for CPU time, samples and waits.
#include <algorithm>
#include <utility>

#include "agent/format/stacks.h"
#include "agent/process/thread_sums.h"
#include "agent/recording/free_records.h"

namespace hperf::agent {
namespace {

using format::Ref;
using format::StackFrame;

void add_cpu(format::ThreadCpu& sum, const format::Thread& thread) {
  const format::ThreadCpu& cpu = thread.cpu;
  if (cpu.latest_at == 0) return;
  const bool knows_preempted =
      sum.latest.preempted_ns != format::kNoReading && cpu.latest.preempted_ns != format::kNoReading;
  sum.latest.user_ns += cpu.latest.user_ns - cpu.at_start.user_ns;
  sum.latest.kernel_ns += cpu.latest.kernel_ns - cpu.at_start.kernel_ns;
  sum.latest.preempted_ns = knows_preempted
                                ? sum.latest.preempted_ns + cpu.latest.preempted_ns - cpu.at_start.preempted_ns
                                : format::kNoReading;
  sum.latest_at = std::max(sum.latest_at, cpu.latest_at);
  sum.life += thread.folded_threads != 0 ? cpu.life : cpu.latest_at - thread.start;
  sum.agent_samples += cpu.agent_samples;
  sum.agent_sampled_ns += cpu.agent_sampled_ns;
  sum.in_sampler += cpu.in_sampler;
  sum.in_heap_hooks += cpu.in_heap_hooks;
  sum.unrecorded_ns += cpu.unrecorded_ns;
  sum.is_sampled |= cpu.is_sampled;
}

template <class Record>
void free_list(Ref head) {
  for_each_record<Record>(head, [](const Record&, Ref ref) { free_record(ref, sizeof(Record)); });
}

Ref sum_of_frame(Ref frame) { return frame != 0 ? record_at<StackFrame>(frame)->sum : 0; }

}  // namespace

bool ThreadSums::add_time(format::Thread& sum, const format::Thread& source) {
  add_cpu(sum.cpu, source);
  Ref next = 0;  // callers must come first, so `sum` links the frames in that order until each is added
  for_each_record<StackFrame>(source.stack_frames,
                              [&](StackFrame& frame, Ref ref) { frame.sum = std::exchange(next, ref); });
  while (next != 0) {
    StackFrame& frame = *record_at<StackFrame>(next);
    next = frame.sum;
    if ((frame.sum = add_frame(sum, frame)) == 0) return false;
  }
  bool whole = true;
  for_each_record<format::Wait>(source.waiting.waits,
                                [&](const format::Wait& wait, Ref) { whole = whole && add_wait(sum, wait); });
  return whole;
}

Ref ThreadSums::add_frame(format::Thread& sum, const StackFrame& source) {
  const Ref caller = sum_of_frame(source.caller), node = sum_of_node(source.node);
  const uint64_t hash = mix(mix(mix(mix(0, caller), node), source.is_cut), source.address);
  const Ref ref = find_or_make<StackFrame>(id_within(sum, kFrameKind, hash), 0, [&](Placed<StackFrame> made) {
    *made.record = {.caller = caller, .node = node, .is_cut = source.is_cut, .address = source.address};
    made.publish(sum.stack_frames);
  });
  if (ref == 0) return 0;
  record_at<StackFrame>(ref)->samples += source.samples;
  record_at<StackFrame>(ref)->sampled_ns += source.sampled_ns;
  return ref;
}

bool ThreadSums::add_wait(format::Thread& sum, const format::Wait& source) {
  const Ref stack = sum_of_frame(source.stack);
  const uint64_t hash = mix(mix(mix(0, stack), source.object), static_cast<uint64_t>(source.kind));
  const Ref ref = find_or_make<format::Wait>(id_within(sum, kWaitKind, hash), 0, [&](Placed<format::Wait> made) {
    *made.record = {.stack = stack, .object = source.object, .kind = source.kind};
    made.publish(sum.waiting.waits);
  });
  if (ref == 0) return false;
  format::Wait& wait = *record_at<format::Wait>(ref);
  wait.count += source.count;
  wait.total += source.total;
  wait.max = std::max(wait.max, source.max);
  bool whole = true;
  for_each_record<format::WaitCause>(source.causes, [&](const format::WaitCause& cause, Ref) {
    const Ref summed = find_or_make<format::WaitCause>(id_within(sum, kCauseKind, mix(mix(0, ref), cause.place)), 0,
                                                       [&](Placed<format::WaitCause> made) {
                                                         made->place = cause.place;
                                                         made.publish(wait.causes);
                                                       });
    if (summed != 0) record_at<format::WaitCause>(summed)->total += cause.total;
    whole &= summed != 0;
  });
  return whole;
}

void free_time_records(const format::Thread& thread) {
  for_each_record<format::Wait>(thread.waiting.waits, [](const format::Wait& wait, Ref ref) {
    free_list<format::WaitCause>(wait.causes);
    free_record(ref, sizeof wait);
  });
  free_list<StackFrame>(thread.stack_frames);
  free_list<format::MomentPage>(thread.cpu.moments);
}

}  // namespace hperf::agent
