#include "collector/report/event_writer.h"

namespace hperf::report {
namespace {

constexpr size_t kEventsPerAdvance = 1 << 16;

class EventWriter final : public TimelineSink {
 public:
  EventWriter(const ThreadProfile& profile, JsonFile& out, const std::function<void(size_t)>& advance)
      : profile_(profile), out_(out), advance_(advance), names_(profile.functions.size()) {
    for (const Counter& counter : profile.process.counters) counter_keys_.push_back(json_string(counter.name) + ":");
  }

  void enter(const Call& call, const std::string* label) override {
    NameKeys& name = names_[call.function];
    if (name.json.empty()) {
      name.json = R"(,"func-name":)" + json_string(profile_.functions[call.function].name);
      name.without_id = name.json.size();
      name.json += R"(,"func-id":)" + std::to_string(call.function);
    }
    next_event() << R"({"type":"func-enter","timestamp":)" << WallTime{call.start_ns} << name.json;
    if (call.inherited) out_ << R"(,"inherited":true)";
    if (label != nullptr) out_ << R"(,"label":)" << Quoted{*label};
    out_ << "}";
  }

  void leave(const Call& call, std::span<const std::optional<int64_t>> counters) override {
    const NameKeys& name = names_[call.function];
    next_event() << R"({"type":"func-leave","timestamp":)" << WallTime{call.end_ns}
                 << std::string_view(name.json.data(), name.without_id);
    if (call.unfinished) out_ << R"(,"unfinished":true)";
    if (call.overhead_known) out_ << R"(,"overhead-ns":)" << call.overhead_ns;
    if (call.dropped_ns == Call::kUnknown) out_ << R"(,"dropped-ns":null)";
    if (call.dropped_ns > 0) out_ << R"(,"dropped-ns":)" << call.dropped_ns;
    if (!counters.empty()) write_counters(counters);
    out_ << "}";
  }

  void heap_event(const HeapEvent& event) override {
    if (event.is_free) {
      next_event() << R"({"type":"mem-free","timestamp":)" << WallTime{event.time_ns};
    } else {
      next_event() << R"({"type":"mem-alloc","timestamp":)" << WallTime{event.time_ns} << R"(,"size":)" << event.size;
    }
    out_ << R"(,"ptr":)" << event.address << "}";
  }

  void finish() const { advance_(written_ % kEventsPerAdvance); }

 private:
  struct NameKeys {
    std::string json;  // `func-name` and `func-id`
    size_t without_id = 0;
  };

  JsonFile& next_event() {
    if (written_++ != 0) out_ << ",\n";
    if (written_ % kEventsPerAdvance == 0) advance_(kEventsPerAdvance);
    return out_;
  }

  void write_counters(std::span<const std::optional<int64_t>> counters) {
    out_ << R"(,"counters":{)";
    for (size_t counter = 0; counter < counters.size(); ++counter) {
      if (counter != 0) out_ << ",";
      out_ << counter_keys_[counter] << counters[counter];
    }
    out_ << "}";
  }

  const ThreadProfile& profile_;
  JsonFile& out_;
  const std::function<void(size_t)>& advance_;
  std::vector<NameKeys> names_;
  std::vector<std::string> counter_keys_;
  size_t written_ = 0;
};

}  // namespace

void write_events(const ThreadProfile& profile, JsonFile& out, const std::function<void(size_t)>& advance) {
  EventWriter writer(profile, out, advance);
  profile.play_timeline(writer);
  writer.finish();
}

}  // namespace hperf::report
