// Writes recordings with chosen figures. A tick is a nanosecond, and functions are named scopes.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "agent/format/calls.h"
#include "agent/format/events.h"
#include "agent/format/recording.h"

namespace hperf {

class RecordingBuilder {
 public:
  static constexpr format::Ticks kStart = 1000;

  // Of a process with one thread that exited at `end`.
  explicit RecordingBuilder(format::Ticks end = 100'000);

  format::Header& header() { return *reinterpret_cast<format::Header*>(units_.data()); }
  format::Thread& thread() { return *thread_; }
  std::string bytes();

  // Records that are added later belong to this thread.
  format::Thread& add_thread(uint32_t tid);
  format::Function& function(const std::string& name);
  // Its calls are all of one length.
  format::Node& add_node(const format::Node* parent, const std::string& name, uint64_t calls, format::Ticks total);
  format::NodeExtra& extra(format::Node& node);
  format::Site& add_site(const format::Node* node, uint64_t allocs, uint64_t size,
                         const std::vector<format::CodeAddress>& returns = {});
  // Each gets the next serial and a page of its own.
  format::Event& add_call(const std::string& name, uint32_t depth, format::Ticks start, format::Ticks duration,
                          std::string_view label = {});
  format::Event& add_alloc(uint32_t depth, format::Ticks time, uint64_t size);
  format::Ref add_text(std::string_view text);

  template <class Record>
  Record& add(format::Ref& link, size_t trailing_bytes = 0) {
    link = take(sizeof(Record) + trailing_bytes);
    return *reinterpret_cast<Record*>(&units_[link]);
  }

  template <class Record>
  Record& push(format::Ref& head, size_t trailing_bytes = 0) {
    const format::Ref previous = head;
    auto& record = add<Record>(head, trailing_bytes);
    record.previous = previous;
    return record;
  }

  format::Ref ref_of(const void* record) const;

 private:
  struct alignas(format::kUnit) Unit {
    unsigned char bytes[format::kUnit];
  };

  format::Ref take(size_t size);
  format::Event& add_event(format::EventKind kind, uint32_t depth, std::string_view label);

  std::vector<Unit> units_;
  format::Thread* thread_ = nullptr;
  std::map<std::string, format::Function*> functions_;
  uint32_t serial_ = 0;
};

// Uses every kind of record.
std::string sample_recording();

}  // namespace hperf
