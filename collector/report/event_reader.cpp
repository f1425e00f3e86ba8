#include "collector/report/event_reader.h"

#include <fmt/format.h>

#include <utility>

#include "collector/report/limits.h"
#include "collector/support/error.h"
#include "collector/support/units.h"

namespace hperf::report {
namespace {

std::string_view required_text(const JsonValue& json) {
  if (json.is_null()) json.fail("text");
  return json.text();
}

std::optional<ListedEvent::Type> type_named(std::string_view name) {
  if (name == "func-enter") return ListedEvent::Type::kEnter;
  if (name == "func-leave") return ListedEvent::Type::kLeave;
  if (name == "mem-alloc") return ListedEvent::Type::kAlloc;
  if (name == "mem-free") return ListedEvent::Type::kFree;
  return std::nullopt;
}

void read_enter(const JsonValue& json, EventList& events, ListedEvent& event) {
  event.name = events.names(required_text(json["func-name"]));
  const JsonValue label = json["label"];
  event.enter = {json["func-id"].maybe_integer().value_or(kNone), label.is_null() ? kNone : events.labels(label.text()),
                 json["inherited"].flag()};
}

void read_leave(const JsonValue& json, EventList& events, ListedEvent& event) {
  event.name = events.names(required_text(json["func-name"]));
  event.leave = {};
  for (const JsonValue& member : json.members()) {
    if (member.key() == "overhead-ns") event.leave.overhead_ns = member.maybe_amount().value_or(0);
    if (member.key() == "dropped-ns") event.leave.dropped_ns = member.maybe_amount().value_or(Call::kUnknown);
    if (member.key() == "unfinished") event.unfinished = member.flag();
    if (member.key() != "counters") continue;
    for (const JsonValue& counter : member.members()) {
      if (!counter.is_null())
        events.counters.push_back({events.list.size(), events.counter_names(counter.key()), counter.integer()});
    }
  }
}

// Gives false for a type of event that the format does not have.
bool read_event(const JsonValue& json, EventList& events) {
  const std::optional<ListedEvent::Type> type = type_named(required_text(json["type"]));
  if (!type) return false;
  ListedEvent event{.type = *type};
  switch (*type) {
    case ListedEvent::Type::kEnter: read_enter(json, events, event); break;
    case ListedEvent::Type::kLeave: read_leave(json, events, event); break;
    case ListedEvent::Type::kAlloc: event.block = {json["ptr"].address(), json["size"].amount()}; break;
    case ListedEvent::Type::kFree: event.block = {json["ptr"].address(), 0}; break;
  }
  event.time_ns = json["timestamp"].time();
  events.list.push_back(event);
  return true;
}

}  // namespace

int64_t read_events(JsonStream& stream, Report& report) {
  int64_t count = 0;
  int64_t unknown = 0;
  EventList& events = report.events;
  size_t spent = 0;
  stream.passing_items("events", [&](const JsonValue& json) {
    if (++count > static_cast<int64_t>(kMaxLoadedEvents)) {
      throw InputError("it has more events than the limit of " + format_count(kMaxLoadedEvents));
    }
    try {
      unknown += !read_event(json, events);
    } catch (const InputError& error) {
      throw InputError(fmt::format("in event {}, {}", count, error.what()));
    }
    require_few_counters(events.counter_names.texts().size());
    const size_t held = events.bytes();
    stream.memory().spend(held - std::exchange(spent, held));
  });
  if (unknown > 0) report.warnings.push_back("skipped " + count_of(unknown, "event") + " of an unknown type");
  return count;
}

}  // namespace hperf::report
