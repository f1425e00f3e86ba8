// The part of ThreadCopier for samples and waits.
#include <algorithm>

#include "collector/capture/capture_thread.h"

namespace hperf::capture {

// Callers are older than their callees, which bounds the walk in a damaged file too.
uint32_t ThreadCopier::copy_stack(format::Ref innermost, CapturedThread& thread) {
  if (innermost == 0) return kNoIndex;
  const uint32_t index = stacks_.add(innermost);
  if (index < thread.stacks.size()) return index;
  CapturedStack& stack = thread.stacks.emplace_back(CapturedStack{0, true});
  format::StackFrame frame;
  for (format::Ref ref = innermost; stack.returns.size() < format::kMaxSiteFrames && file_.read(ref, frame);
       ref = frame.caller) {
    stack.returns.push_back(capture_.returns.add(frame.address));
    stack.node = frame.node;  // a Ref until the nodes are read
    stack.truncated = frame.caller != 0 || frame.is_cut != 0;
  }
  return index;
}

uint32_t ThreadCopier::copy_place(format::Ref ref) {
  format::CodePlace place;
  if (!file_.read(ref, place)) return kNoIndex;
  const uint32_t index = places_.add(ref);
  if (index < capture_.places.size()) return index;
  CapturedStack& stack = capture_.places.emplace_back(CapturedStack{kNoIndex, false});
  for (const format::CodeAddress frame :
       std::span(place.frames, std::min(place.frame_count, format::kMaxCodePlaceFrames)))
    stack.returns.push_back(capture_.returns.add(frame));
  return index;
}

uint32_t ThreadCopier::copy_object(format::Ref ref) {
  format::WaitObject object;
  if (!file_.read(ref, object)) return kNoIndex;
  const uint32_t index = objects_.add(ref);
  if (index == capture_.objects.size()) {
    capture_.objects.push_back({object.variable != 0 ? capture_.variables.add(object.variable) : kNoIndex,
                                copy_place(object.allocated_at), file_.text(object.name)});
  }
  return index;
}

void ThreadCopier::copy_samples(CapturedThread& thread) {
  const format::Ref moments = timelines_ ? thread.record.cpu.moments : 0;
  file_.walk<format::MomentPage>(moments, [&](format::Ref, const format::MomentPage& page) {
    for (const format::Moment& moment : page.moments) {
      if (moment.time != 0 && moment.stack != 0)
        thread.moments.push_back({moment.time, copy_stack(moment.stack, thread)});
      thread.end = std::max(thread.end, moment.time);
    }
  });
  std::ranges::sort(thread.moments, {}, &CapturedMoment::time);
  file_.walk<format::StackFrame>(thread.record.stack_frames, [&](format::Ref ref, const format::StackFrame& frame) {
    if (frame.samples != 0)
      thread.samples.push_back({copy_stack(ref, thread), bounded(frame.samples), bounded(frame.sampled_ns)});
  });
  std::ranges::reverse(thread.samples);
}

void ThreadCopier::copy_waits(CapturedThread& thread) {
  KeyIndex waits;
  file_.walk<format::Wait>(thread.record.waiting.waits, [&](format::Ref ref, const format::Wait& wait) {
    if (wait.kind > format::WaitKind::kSleep || wait.stack == 0) return file_.mark_damaged();
    waits.add(ref);
    CapturedWait& copy =
        thread.waits.emplace_back(CapturedWait{wait.kind, copy_stack(wait.stack, thread), copy_object(wait.object),
                                               bounded(wait.count), wait.total, wait.max});
    file_.walk<format::WaitCause>(wait.causes, [&](format::Ref, const format::WaitCause& cause) {
      if (const uint32_t place = copy_place(cause.place); place != kNoIndex)
        copy.causes.emplace_back(place, cause.total);
    });
  });
  std::erase_if(thread.wait_events, [&](format::Event& event) {
    const bool has_wait = event.wait.wait != 0;
    event.wait.wait = waits.find(event.wait.wait);
    event.wait.cause = copy_place(event.wait.cause);
    return has_wait && event.wait.wait == kNoIndex;
  });
  std::ranges::sort(thread.wait_events, {}, [](const format::Event& event) { return event.wait.start; });
}

void ThreadCopier::copy_open_wait(CapturedThread& thread) {
  const format::OpenWait& open = thread.record.waiting.open;
  if (open.start == 0 || thread.record.end != 0 || open.kind > format::WaitKind::kSleep) return;
  uint32_t stack = copy_stack(open.stack, thread);
  if (stack == kNoIndex) {
    stack = thread.stacks.size();
    stacks_.add(UINT64_MAX);
    thread.stacks.push_back({0, true, {capture_.returns.add(open.caller)}});
  }
  thread.open_wait = {open, {open.kind, stack, copy_object(open.object)}};
  thread.end = std::max(thread.end, open.start);
}

}  // namespace hperf::capture
