#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "collector/model/profile.h"

namespace hperf {

// Gives each distinct text an index.
class Interner {
 public:
  Index operator()(std::string_view text) {
    if (const Index known = find(text); known != kNone) return known;
    texts_.emplace_back(text);
    bytes_ += 2 * (text.size() + sizeof(std::string));
    return indices_[texts_.back()] = static_cast<Index>(texts_.size()) - 1;
  }
  Index find(std::string_view text) const {
    const auto found = indices_.find(text);
    return found == indices_.end() ? kNone : found->second;
  }
  const std::vector<std::string>& texts() const { return texts_; }
  size_t bytes() const { return bytes_; }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  std::unordered_map<std::string, Index, Hash, std::equal_to<>> indices_;
  std::vector<std::string> texts_;
  size_t bytes_ = 0;
};

struct Event {
  enum Type : uint8_t { kEnter, kLeave, kAlloc, kFree };

  int64_t time_ns = 0;
  int64_t first = 0;   // Enter: the function, or kNone. Leave: overhead. Alloc and free: the address.
  int64_t second = 0;  // Enter: the label, or kNone. Leave: dropped time. Alloc: the size.
  Index name = kNone;
  Type type = kEnter;
  bool flagged = false;  // Enter: inherited. Leave: unfinished.
};

struct EventCounter {
  size_t event = 0;
  Index name = kNone;
  int64_t value = 0;
};

struct Events {
  std::deque<Event> list;
  std::deque<EventCounter> counters;
  Interner names;
  Interner labels;
  Interner counter_names;

  // With the calls, columns of counters and functions that a timeline makes of them.
  size_t bytes() const {
    return list.size() * (2 * sizeof(Event) + counter_names.texts().size() * sizeof(int64_t)) +
           counters.size() * sizeof(EventCounter) + names.texts().size() * 2 * sizeof(Function) + 2 * names.bytes() +
           2 * labels.bytes();
  }
};

// One file. Its indices refer to its own functions, tree and heap until it is merged.
struct Report {
  std::filesystem::path path;
  std::string run_id;
  int64_t run_start_ns = 0;
  bool snapshot = false;
  bool has_totals = false;  // False for plain hperf, whose totals must come from its events.
  bool redundant = false;   // It has nothing to add but its warnings.
  Process process;
  int64_t process_threads = 0;
  Thread thread;
  std::vector<Function> functions;
  CallTree tree;
  std::vector<Counter> counters;
  std::map<std::string, std::vector<int64_t>> counter_columns;
  std::optional<Heap> heap;
  std::vector<Tick> ticks;
  Events events;
  double magnitude = 0;  // The sum of its counts, times and sizes.
  std::vector<std::string> warnings;
};

}  // namespace hperf
