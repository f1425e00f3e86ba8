#include "collector/totals/thread_timeline.h"

#include <algorithm>

namespace hperf::totals {
namespace {

class StepPlayer {
 public:
  StepPlayer(const capture::Capture& capture, const capture::CapturedThread& thread, std::span<const OpenFrame> open,
             const EventOrder& order, TimelineSink& sink)
      : capture_(capture),
        thread_(thread),
        open_(open),
        order_(order),
        sink_(sink),
        counters_(capture.words_per_event()),
        now_(thread.start) {}

  void play(Step step) {
    switch (step.kind) {
      case Step::Kind::kAlloc: return play_heap(thread_.events[step.index].heap, false);
      case Step::Kind::kFree: return play_heap(thread_.events[step.index].heap, true);
      case Step::Kind::kEnter: return play_enter(thread_.events[step.index]);
      case Step::Kind::kLeave: return play_leave(step.index);
      case Step::Kind::kEnterOpen: return play_enter(open_[step.index]);
      case Step::Kind::kLeaveOpen: return play_leave(open_[step.index]);
    }
  }

 private:
  struct Entered {
    Call call;
    format::Ticks start;
    format::Ticks in_shown_callees = 0;
  };

  // Cores' counters can differ by a few ticks, and a timeline never runs backwards.
  int64_t at(format::Ticks moment) {
    now_ = std::max(now_, std::min(moment, thread_.end));
    return capture_.time.wall_ns(now_);
  }

  void play_heap(const format::HeapEvent& event, bool is_free) {
    sink_.heap_event({at(event.time), event.address, is_free ? 0 : capture::bounded(event.size), kNone, is_free});
  }

  void enter(Index function, format::Ticks start, bool inherited, const std::string* label) {
    Entered& entered = stack_.emplace_back();
    entered.start = start;
    entered.call.start_ns = at(start);
    entered.call.function = function;
    entered.call.inherited = inherited;
    sink_.enter(entered.call, label);
  }

  // `in_callees` is negative if it is unknown.
  void leave(format::Ticks end, double in_callees, std::span<const std::optional<int64_t>> counters) {
    auto& [call, start, in_shown_callees] = stack_.back();
    call.end_ns = at(end);
    if (!order_.has_every_call)
      call.dropped_ns = in_callees < 0 ? Call::kUnknown : capture_.time.ns(in_callees - double(in_shown_callees));
    sink_.leave(call, counters);
    const format::Ticks duration = capture::excess(end, start);
    stack_.pop_back();
    if (!stack_.empty()) stack_.back().in_shown_callees += duration;
  }

  void play_enter(const format::Event& event) {
    const auto label = thread_.labels.empty() ? thread_.labels.end() : thread_.labels.find(serial_of(event));
    enter(order_.function_of_callee[event.function], event.call.start, (event.flags & format::kInherited) != 0,
          label == thread_.labels.end() ? nullptr : &label->second);
  }

  void play_leave(size_t index) {
    const format::Event& event = thread_.events[index];
    const format::Ticks duration = event.call.duration;
    for (size_t counter = 0; counter < counters_.size(); ++counter) {
      if (!capture_.counted(thread_, counter)) continue;
      const uint64_t word = thread_.event_words[index * counters_.size() + counter];
      const bool is_waiting = counter == capture_.header.counter_count;
      counters_[counter] =
          is_waiting ? capture_.time.ns(double(capture::excess(duration, word))) : capture::bounded(word);
    }
    Call& call = stack_.back().call;
    call.unfinished = (event.flags & format::kUnfinished) != 0;
    const double overhead = capture::overhead_ticks(event.call.overhead + capture_.header.calibration.inside);
    call.overhead_ns = capture_.time.ns(std::min(overhead, double(duration)));
    const bool callees_timed = (event.flags & format::kCalleeTimeUnknown) == 0;
    leave(event.call.start + duration, callees_timed ? double(std::min(event.call.in_callees, duration)) : kNotMeasured,
          counters_);
  }

  void play_enter(const OpenFrame& frame) { enter(frame.function, frame.start, frame.inherited, nullptr); }

  void play_leave(const OpenFrame& frame) {
    Call& call = stack_.back().call;
    call.unfinished = true;
    call.overhead_known = frame.overhead_ns != kNotMeasured;
    if (call.overhead_known) call.overhead_ns = frame.overhead_ns;
    leave(thread_.end, frame.ticks_in_callees, {});
  }

  const capture::Capture& capture_;
  const capture::CapturedThread& thread_;
  const std::span<const OpenFrame> open_;
  const EventOrder& order_;
  TimelineSink& sink_;
  std::vector<Entered> stack_;
  std::vector<std::optional<int64_t>> counters_;
  format::Ticks now_;
};

}  // namespace

void play_steps(const capture::Capture& capture, const capture::CapturedThread& thread, std::span<const OpenFrame> open,
                const EventOrder& order, TimelineSink& sink) {
  StepPlayer player(capture, thread, open, order, sink);
  for (size_t at = 0; at < order.steps.size(); ++at) {
    if (at + kEventsToPrefetch < order.steps.size()) {
      const size_t ahead = order.steps[at + kEventsToPrefetch].index;
      if (ahead < thread.events.size()) __builtin_prefetch(&thread.events[ahead]);
    }
    player.play(order.steps[at]);
  }
}

}  // namespace hperf::totals
