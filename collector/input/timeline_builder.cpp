#include "collector/input/timeline_builder.h"

#include <algorithm>

#include "collector/support/units.h"

namespace hperf {
namespace {

class TimelineBuilder {
 public:
  explicit TimelineBuilder(Report& report)
      : report_(report),
        timeline_(report.thread.timeline),
        known_functions_(report.functions.size()),
        functions_by_name_(report.events.names.texts().size(), kNone),
        open_by_name_(functions_by_name_.size()) {}

  void run() {
    Events& events = report_.events;
    for (auto function = static_cast<Index>(known_functions_); function-- > 0;) {
      const Index name = events.names.find(report_.functions[function].name);
      if (name != kNone) functions_by_name_[name] = function;
    }
    timeline_.labels = events.labels.texts();
    timeline_.counters.resize(events.counter_names.texts().size());
    const auto enters = std::count_if(events.list.begin(), events.list.end(),
                                      [](const Event& event) { return event.type == Event::kEnter; });
    timeline_.calls.reserve(enters);
    for (auto& column : timeline_.counters) column.resize(enters);
    for (size_t position = 0; !events.list.empty(); ++position, events.list.pop_front()) {
      const Index ended = add(events.list.front());
      for (; !events.counters.empty() && events.counters.front().event == position; events.counters.pop_front()) {
        if (ended != kNone) timeline_.counters[events.counters.front().name][ended] = events.counters.front().value;
      }
    }
    if (!report_.has_totals) {
      for (const OpenCall& open : stack_) report_.thread.open.push_back(timeline_.calls[open.call].function);
    }
    while (!stack_.empty()) abandon();
    warn(left_open_, "call", "never left; closed where the caller or the file ends");
    warn(stray_leaves_, "leave", "without an enter; skipped");
    warn(backward_steps_, "timestamp", "earlier than the one before; moved up to it");
  }

 private:
  struct OpenCall {
    Index call;
    Index name;
  };

  // Gives the call that the event ends, if any.
  Index add(const Event& event) {
    backward_steps_ += event.time_ns < now_;
    now_ = std::max(now_, event.time_ns);
    if (event.type == Event::kLeave) return leave(event);
    const Index caller = stack_.empty() ? kNone : stack_.back().call;
    if (event.type != Event::kEnter) {
      timeline_.heap_events.push_back(
          {now_, static_cast<uint64_t>(event.first), event.second, caller, event.type == Event::kFree});
      return kNone;
    }
    timeline_.calls.push_back({.start_ns = now_,
                               .function = function_of(event),
                               .parent = caller,
                               .label = static_cast<Index>(event.second),
                               .depth = static_cast<int32_t>(stack_.size()),
                               .inherited = event.flagged});
    stack_.push_back({static_cast<Index>(timeline_.calls.size()) - 1, event.name});
    ++open_by_name_[event.name];
    return kNone;
  }

  Index leave(const Event& event) {
    if (open_by_name_[event.name] == 0) {
      ++stray_leaves_;
      return kNone;
    }
    while (stack_.back().name != event.name) abandon();
    const Index ended = stack_.back().call;
    Call& call = close();
    call.overhead_ns = event.first;
    call.dropped_ns = std::min(event.second, call.end_ns - call.start_ns);
    call.unfinished = event.flagged;
    return ended;
  }

  Call& close() {
    Call& call = timeline_.calls[stack_.back().call];
    call.end_ns = now_;
    --open_by_name_[stack_.back().name];
    stack_.pop_back();
    return call;
  }

  void abandon() {
    close().unfinished = true;
    ++left_open_;
  }

  Index function_of(const Event& event) {
    if (event.first >= 0 && static_cast<size_t>(event.first) < known_functions_) return static_cast<Index>(event.first);
    Index& function = functions_by_name_[event.name];
    if (function != kNone) return function;
    const std::string& name = report_.events.names.texts()[event.name];
    report_.functions.push_back({.name = name, .signature = name});
    return function = static_cast<Index>(report_.functions.size()) - 1;
  }

  void warn(int64_t count, const char* noun, const char* what) {
    if (count > 0) report_.warnings.push_back(count_of(count, noun) + " " + what);
  }

  Report& report_;
  Timeline& timeline_;
  size_t known_functions_;
  std::vector<Index> functions_by_name_;
  std::vector<int32_t> open_by_name_;
  std::vector<OpenCall> stack_;
  int64_t now_ = 0;
  int64_t left_open_ = 0;
  int64_t stray_leaves_ = 0;
  int64_t backward_steps_ = 0;
};

}  // namespace

void build_timeline(Report& report) { TimelineBuilder(report).run(); }

}  // namespace hperf
