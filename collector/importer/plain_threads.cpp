#include "collector/importer/plain_threads.h"

#include <algorithm>
#include <set>
#include <unordered_set>
#include <utility>

#include "collector/support/error.h"
#include "collector/support/hash.h"
#include "collector/support/units.h"

namespace hperf::importer {
namespace {

// Smaller steps back inside a call are taken for a clock's jitter.
constexpr int64_t kJitterNs = 10;
constexpr size_t kBytesPerThread = 4 * sizeof(report::Report);  // with its empty queues, and as a vector grows

// An outermost call with all that happened in it, or one heap event outside any call.
struct Piece {
  std::deque<report::ListedEvent> events;
  uint64_t hash = 0;
};

Piece take_piece(std::deque<report::ListedEvent>& events, const std::vector<uint64_t>& name_hashes) {
  Piece piece;
  int64_t depth = 0;
  do {
    const report::ListedEvent& event = events.front();
    // Another thread begins although the one before left calls open.
    if (depth > 0 && event.type == report::ListedEvent::Type::kEnter &&
        event.time_ns < piece.events.back().time_ns - kJitterNs &&
        event.time_ns <= piece.events.front().time_ns + kJitterNs)
      break;
    depth += (event.type == report::ListedEvent::Type::kEnter) - (event.type == report::ListedEvent::Type::kLeave);
    piece.hash = mix_hash(mix_hash(mix_hash(piece.hash, event.time_ns), uint64_t(event.type)),
                          event.name == kNone ? event.block.address : name_hashes[event.name]);
    piece.events.push_back(event);
    events.pop_front();
  } while (depth > 0 && !events.empty());
  return piece;
}

report::Report sibling_of(const report::Report& file) {
  return {.path = file.path, .profile = {.run_id = file.profile.run_id, .thread = {.id = file.profile.thread.id}}};
}

// A thread gets only the names that it uses.
void append(report::ListedEvent event, const report::EventList& file, report::EventList& thread) {
  if (event.name != kNone) event.name = thread.names(file.names.texts()[event.name]);
  if (event.type == report::ListedEvent::Type::kEnter && event.enter.label != kNone)
    event.enter.label = thread.labels(file.labels.texts()[event.enter.label]);
  thread.list.push_back(event);
}

}  // namespace

std::vector<report::Report> separate_plain_threads(std::vector<report::Report> files, report::MemoryAllowance& memory) {
  std::vector<report::Report> threads;
  std::unordered_set<uint64_t> in_earlier_files;
  for (report::Report& file : files) {
    std::vector<uint64_t> name_hashes;
    for (const std::string& name : file.events.names.texts()) name_hashes.push_back(std::hash<std::string>()(name));
    report::EventList all = std::exchange(file.events, {});
    std::deque<report::ListedEvent>& events = all.list;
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
      const std::deque<report::ListedEvent>& so_far = threads.back().events.list;
      if (!so_far.empty() && piece.events.front().time_ns < so_far.back().time_ns - kJitterNs) {
        reading_file(threads[first].path, [&] { memory.spend(kBytesPerThread); });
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

}  // namespace hperf::importer
