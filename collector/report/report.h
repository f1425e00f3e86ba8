// What a reader makes of one file.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <string>
#include <vector>

#include "collector/model/thread_profile.h"
#include "collector/support/interner.h"

namespace hperf::report {

// One member of `events`, before enters and leaves are paired.
struct ListedEvent {
  enum class Type : uint8_t { kEnter, kLeave, kAlloc, kFree };
  struct Enter {
    int64_t function;  // Or kNone.
    Index label;       // In EventList::labels, or kNone.
    bool inherited;
  };
  struct Leave {
    int64_t overhead_ns;
    int64_t dropped_ns;
  };
  struct Block {
    uint64_t address;
    int64_t size;
  };

  int64_t time_ns = 0;
  Index name = kNone;  // In EventList::names.
  Type type = Type::kEnter;
  bool unfinished = false;
  union {
    Enter enter;
    Leave leave;
    Block block = {};
  };
};

struct EventCounter {
  size_t event = 0;
  Index name = kNone;
  int64_t value = 0;
};

struct EventList {
  std::deque<ListedEvent> list;
  std::deque<EventCounter> counters;
  Interner names;
  Interner labels;
  Interner counter_names;

  // With the calls, columns of counters and functions that a timeline makes of them.
  size_t bytes() const {
    return list.size() * (2 * sizeof(ListedEvent) + counter_names.texts().size() * sizeof(int64_t)) +
           counters.size() * sizeof(EventCounter) + names.texts().size() * 2 * sizeof(Function) + 2 * names.bytes() +
           2 * labels.bytes();
  }
};

struct Report {
  std::filesystem::path path;
  ThreadProfile profile;
  bool has_totals = false;  // False for plain hperf, of which there are only `events`, for collector/importer.
  EventList events;
  std::vector<std::string> warnings;
};

}  // namespace hperf::report
