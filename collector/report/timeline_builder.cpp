#include "collector/report/timeline_builder.h"

#include <algorithm>
#include <utility>

#include "collector/support/units.h"

namespace hperf::report {
namespace {

class TimelineBuilder {
 public:
  explicit TimelineBuilder(Report& report)
      : report_(report),
        timeline_(report.profile.thread.timeline),
        known_functions_(report.profile.functions.size()),
        functions_by_name_(report.events.names.texts().size(), kNone),
        open_by_name_(functions_by_name_.size()) {}

  void run() {
    EventList& events = report_.events;
    for (auto function = static_cast<Index>(known_functions_); function-- > 0;) {
      const Index name = events.names.find(report_.profile.functions[function].name);
      if (name != kNone) functions_by_name_[name] = function;
    }
    timeline_.labels = events.labels.texts();
    timeline_.counters.resize(events.counter_names.texts().size());
    const auto enters = std::count_if(events.list.begin(), events.list.end(),
                                      [](const ListedEvent& event) { return event.type == ListedEvent::Type::kEnter; });
    timeline_.calls.reserve(enters);
    for (auto& column : timeline_.counters) column.resize(enters);
    for (size_t position = 0; !events.list.empty(); ++position, events.list.pop_front()) {
      const Index ended = add(events.list.front());
      for (; !events.counters.empty() && events.counters.front().event == position; events.counters.pop_front()) {
        if (ended != kNone) timeline_.counters[events.counters.front().name][ended] = events.counters.front().value;
      }
    }
    order_counters();
    if (!report_.has_totals) {
      for (const Unpaired& open : stack_) report_.profile.thread.open.push_back(timeline_.calls[open.call].function);
    }
    while (!stack_.empty()) abandon();
    warn(left_open_, "call", "never left; closed where the caller or the file ends");
    warn(stray_leaves_, "leave", "without an enter; skipped");
    warn(backward_steps_, "timestamp", "earlier than the one before; moved up to it");
  }

 private:
  struct Unpaired {
    Index call;
    Index name;
  };

  // Gives the call that the event ends, if any.
  Index add(const ListedEvent& event) {
    backward_steps_ += event.time_ns < now_;
    now_ = std::max(now_, event.time_ns);
    switch (event.type) {
      case ListedEvent::Type::kEnter: enter(event); break;
      case ListedEvent::Type::kLeave: return leave(event);
      case ListedEvent::Type::kAlloc: add_heap_event(event.block, false); break;
      case ListedEvent::Type::kFree: add_heap_event(event.block, true); break;
    }
    return kNone;
  }

  // From the order in which the events named them to that of the process.
  void order_counters() {
    auto columns = std::exchange(timeline_.counters, {});
    for (const Counter& counter : report_.profile.process.counters) {
      auto& column = timeline_.counters.emplace_back();
      if (const Index own = report_.events.counter_names.find(counter.name); own != kNone)
        column = std::move(columns[own]);
    }
  }

  Index innermost() const { return stack_.empty() ? kNone : stack_.back().call; }

  void add_heap_event(ListedEvent::Block block, bool is_free) {
    timeline_.heap_events.push_back({now_, block.address, block.size, innermost(), is_free});
  }

  void enter(const ListedEvent& event) {
    timeline_.calls.push_back({.start_ns = now_,
                               .function = function_of(event),
                               .parent = innermost(),
                               .label = event.enter.label,
                               .depth = static_cast<int32_t>(stack_.size()),
                               .inherited = event.enter.inherited});
    stack_.push_back({static_cast<Index>(timeline_.calls.size()) - 1, event.name});
    ++open_by_name_[event.name];
  }

  Index leave(const ListedEvent& event) {
    if (open_by_name_[event.name] == 0) {
      ++stray_leaves_;
      return kNone;
    }
    while (stack_.back().name != event.name) abandon();
    const Index ended = stack_.back().call;
    Call& call = close();
    call.overhead_ns = event.leave.overhead_ns;
    call.dropped_ns = event.leave.dropped_ns;
    call.unfinished = event.unfinished;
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

  Index function_of(const ListedEvent& event) {
    if (event.enter.function >= 0 && static_cast<size_t>(event.enter.function) < known_functions_)
      return static_cast<Index>(event.enter.function);
    Index& function = functions_by_name_[event.name];
    if (function != kNone) return function;
    const std::string& name = report_.events.names.texts()[event.name];
    report_.profile.functions.push_back({.name = name, .signature = name});
    return function = static_cast<Index>(report_.profile.functions.size()) - 1;
  }

  void warn(int64_t count, const char* noun, const char* what) {
    if (count > 0) report_.warnings.push_back(count_of(count, noun) + " " + what);
  }

  Report& report_;
  Timeline& timeline_;
  size_t known_functions_;
  std::vector<Index> functions_by_name_;
  std::vector<int32_t> open_by_name_;
  std::vector<Unpaired> stack_;
  int64_t now_ = 0;
  int64_t left_open_ = 0;
  int64_t stray_leaves_ = 0;
  int64_t backward_steps_ = 0;
};

}  // namespace

void build_timeline(Report& report) { TimelineBuilder(report).run(); }

}  // namespace hperf::report
