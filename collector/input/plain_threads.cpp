#include "collector/input/plain_threads.h"

#include <algorithm>
#include <set>
#include <unordered_set>
#include <utility>

#include "collector/support/units.h"

namespace hperf {
namespace {

// Smaller steps back inside a call are taken for a clock's jitter.
constexpr int64_t kJitterNs = 10;
constexpr size_t kBytesPerThread = 4 * sizeof(Report);  // with its empty queues, and as a vector grows

// An outermost call with all that happened in it, or one heap event outside any call.
struct Piece {
  std::deque<Event> events;
  uint64_t hash = 0;
};

uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 29);
}

Piece take_piece(std::deque<Event>& events, const std::vector<uint64_t>& name_hashes) {
  Piece piece;
  int64_t depth = 0;
  do {
    const Event& event = events.front();
    // Another thread begins although the one before left calls open.
    if (depth > 0 && event.type == Event::kEnter && event.time_ns < piece.events.back().time_ns - kJitterNs &&
        event.time_ns <= piece.events.front().time_ns + kJitterNs)
      break;
    depth += (event.type == Event::kEnter) - (event.type == Event::kLeave);
    piece.hash = mix(mix(mix(piece.hash, event.time_ns), event.type),
                     event.name == kNone ? event.first : name_hashes[event.name]);
    piece.events.push_back(event);
    events.pop_front();
  } while (depth > 0 && !events.empty());
  return piece;
}

Report sibling_of(const Report& file) {
  Report sibling{.path = file.path, .run_id = file.run_id};
  sibling.thread.id = file.thread.id;
  return sibling;
}

// A thread gets only the names that it uses.
void append(Event event, const Events& file, Events& thread) {
  if (event.name != kNone) event.name = thread.names(file.names.texts()[event.name]);
  if (event.type == Event::kEnter && event.second != kNone)
    event.second = thread.labels(file.labels.texts()[event.second]);
  thread.list.push_back(event);
}

}  // namespace

std::vector<Report> separate_plain_threads(std::vector<Report> files, MemoryAllowance& memory) {
  std::vector<Report> threads;
  std::unordered_set<uint64_t> in_earlier_files;
  for (Report& file : files) {
    std::vector<uint64_t> name_hashes;
    for (const std::string& name : file.events.names.texts()) name_hashes.push_back(std::hash<std::string>()(name));
    Events all = std::exchange(file.events, {});
    std::deque<Event>& events = all.list;
    const size_t first = threads.size();
    threads.push_back(std::move(file));
    std::vector<uint64_t> hashes;
    int64_t repeated = 0;
    while (!events.empty()) {
      Piece piece = take_piece(events, name_hashes);
      if (in_earlier_files.contains(piece.hash)) {
        repeated += static_cast<int64_t>(piece.events.size());
        continue;
      }
      if (files.size() > 1) hashes.push_back(piece.hash);
      const std::deque<Event>& so_far = threads.back().events.list;
      if (!so_far.empty() && piece.events.front().time_ns < so_far.back().time_ns - kJitterNs) {
        memory.spend_for(threads[first].path, kBytesPerThread);
        threads.push_back(sibling_of(threads[first]));
      }
      for (; !piece.events.empty(); piece.events.pop_front()) append(piece.events.front(), all, threads.back().events);
    }
    in_earlier_files.insert(hashes.begin(), hashes.end());
    std::vector<std::string>& warnings = threads[first].warnings;
    if (repeated > 0)
      warnings.push_back("it repeats " + count_of(repeated, "event") + " of another file; counted them once");
    if (threads.size() > first + 1)
      warnings.push_back("its time starts over, so it was read as " +
                         count_of(static_cast<int64_t>(threads.size() - first), "thread"));
  }
  return threads;
}

}  // namespace hperf
