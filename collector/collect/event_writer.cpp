#include "collector/collect/event_writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "collector/collect/notes.h"

namespace hperf {
namespace {

using format::Event;
using format::Ticks;

constexpr size_t kEventsPerAdvance = 1 << 16;

class EventWriter {
 public:
  EventWriter(const Image& image, const CapturedThread& thread, const CallTotals& totals,
              const FunctionTable& functions, const ThreadTimeline& timeline, ReportFile& out)
      : image_(image),
        capture_(image.capture),
        thread_(thread),
        totals_(totals),
        functions_(functions),
        timeline_(timeline),
        out_(out),
        names_(functions.size()),
        now_(thread.start) {
    for (const std::string& name : counter_names(capture_.header)) counter_keys_.push_back(json_string(name) + ":");
  }

  void write(Step step) {
    switch (step.kind) {
      case Step::Kind::kHeap: return write_heap(thread_.events[step.index]);
      case Step::Kind::kEnter: return write_enter(thread_.events[step.index]);
      case Step::Kind::kLeave: return write_leave(step.index);
      case Step::Kind::kEnterOpen: return write_enter(totals_.open[step.index]);
      case Step::Kind::kLeaveOpen: return write_leave(totals_.open[step.index]);
    }
  }

 private:
  struct Name {
    std::string json;  // the keys `func-name` and `func-id`
    size_t without_id = 0;
  };
  struct Call {
    uint32_t function;
    Ticks start;
    Ticks in_shown_callees = 0;
  };

  // Cores' counters can differ by a few ticks, and a report's time never runs backwards.
  WallTime at(Ticks moment) {
    now_ = std::max(now_, std::min(moment, thread_.end));
    return {capture_.time.wall_ns(now_)};
  }

  void enter(uint32_t function, Ticks start, bool inherited) {
    Name& name = names_[function];
    if (name.json.empty()) {
      name.json = R"(,"func-name":)" + json_string(image_.symbols.functions[functions_.keys()[function]].name);
      name.without_id = name.json.size();
      name.json += fmt::format(R"(,"func-id":{})", function);
    }
    out_ << R"({"type":"func-enter","timestamp":)" << at(start) << name.json;
    if (inherited) out_ << R"(,"inherited":true)";
    stack_.push_back({function, start});
  }

  // Gives the ticks of the call's callees that were written.
  Ticks leave(Ticks end, bool unfinished) {
    const Call call = stack_.back();
    stack_.pop_back();
    if (!stack_.empty()) stack_.back().in_shown_callees += excess(end, call.start);
    const Name& name = names_[call.function];
    out_ << R"({"type":"func-leave","timestamp":)" << at(end) << std::string_view(name.json.data(), name.without_id);
    if (unfinished) out_ << R"(,"unfinished":true)";
    return call.in_shown_callees;
  }

  void write_dropped(bool known, double ticks) {
    if (timeline_.has_every_call) return;
    if (!known) {
      out_ << R"(,"dropped-ns":null)";
    } else if (const int64_t ns = capture_.time.ns(ticks); ns > 0) {
      out_ << R"(,"dropped-ns":)" << ns;
    }
  }

  void write_counters(size_t index, Ticks duration) {
    const uint64_t* words = &thread_.event_words[index * counter_keys_.size()];
    out_ << R"(,"counters":{)";
    for (size_t counter = 0; counter < counter_keys_.size(); ++counter) {
      if (counter != 0) out_ << ",";
      out_ << counter_keys_[counter];
      if (counter == capture_.header.counter_count) {
        out_ << capture_.time.ns(double(excess(duration, words[counter])));
      } else if (thread_.record.counter_errors[counter] != 0) {
        out_ << "null";
      } else {
        out_ << bounded(words[counter]);
      }
    }
    out_ << "}";
  }

  void write_heap(const Event& event) {
    if (event.kind == format::EventKind::kAlloc) {
      out_ << R"({"type":"mem-alloc","timestamp":)" << at(event.heap.time) << R"(,"size":)" << bounded(event.heap.size);
    } else {
      out_ << R"({"type":"mem-free","timestamp":)" << at(event.heap.time);
    }
    out_ << R"(,"ptr":)" << event.heap.address << "}";
  }

  void write_enter(const Event& event) {
    enter(timeline_.function_of_callee[event.function], event.call.start, (event.flags & format::kInherited) != 0);
    if (!thread_.labels.empty()) {
      const auto label = thread_.labels.find(serial_of(event));
      if (label != thread_.labels.end()) out_ << R"(,"label":)" << Quoted{label->second};
    }
    out_ << "}";
  }

  void write_leave(size_t index) {
    const Event& event = thread_.events[index];
    const format::CallEvent& call = event.call;
    const Ticks shown = leave(call.start + call.duration, (event.flags & format::kUnfinished) != 0);
    const double overhead = overhead_ticks(call.overhead + capture_.header.calibration.inside);
    out_ << R"(,"overhead-ns":)" << capture_.time.ns(std::min(overhead, double(call.duration)));
    write_dropped((event.flags & format::kCalleeTimeUnknown) == 0,
                  double(excess(std::min(call.in_callees, call.duration), shown)));
    if (!counter_keys_.empty()) write_counters(index, call.duration);
    out_ << "}";
  }

  void write_enter(const OpenFrame& frame) {
    enter(frame.function, frame.start, frame.inherited);
    out_ << "}";
  }

  void write_leave(const OpenFrame& frame) {
    const Ticks shown = leave(thread_.end, true);
    if (frame.overhead_ns != kNotMeasured) out_ << R"(,"overhead-ns":)" << frame.overhead_ns;
    write_dropped(frame.ticks_in_callees >= 0, frame.ticks_in_callees - double(shown));
    out_ << "}";
  }

  const Image& image_;
  const Capture& capture_;
  const CapturedThread& thread_;
  const CallTotals& totals_;
  const FunctionTable& functions_;
  const ThreadTimeline& timeline_;
  ReportFile& out_;
  std::vector<Name> names_;
  std::vector<std::string> counter_keys_;
  std::vector<Call> stack_;
  Ticks now_;
};

}  // namespace

void write_events(const Image& image, const CapturedThread& thread, const CallTotals& totals,
                  const FunctionTable& functions, const ThreadTimeline& timeline, ReportFile& out,
                  const std::function<void(size_t)>& advance) {
  EventWriter writer(image, thread, totals, functions, timeline, out);
  size_t written = 0;
  for (const Step step : timeline.steps) {
    if (written + kEventsToPrefetch < timeline.steps.size()) {
      const size_t ahead = timeline.steps[written + kEventsToPrefetch].index;
      if (ahead < thread.events.size()) __builtin_prefetch(&thread.events[ahead]);
    }
    if (written++ != 0) out << ",\n";
    writer.write(step);
    if (written % kEventsPerAdvance == 0) advance(kEventsPerAdvance);
  }
  advance(written % kEventsPerAdvance);
}

}  // namespace hperf
