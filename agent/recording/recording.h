// The process's recording, and room for records in it.
#pragma once

#include <string_view>

#include "agent/base/id_map.h"
#include "agent/recording/recording_file.h"

namespace hperf::agent {

inline RecordingFile g_recording;

inline format::Header& header() { return g_recording.header(); }
inline void add_note(format::Note note) { atomic_or(header().notes, note); }

template <class T>
[[gnu::always_inline]] inline T* record_at(format::Ref ref) {
  return g_recording.map().at<T>(ref);
}
inline format::Ref ref_of(const void* record) { return g_recording.map().ref_of(record); }

// Calls `visit(record, ref)` along a list. The record may be freed meanwhile.
template <class T, class Visit>
void for_each_record(format::Ref head, Visit visit) {
  while (const format::Ref ref = head) {
    head = record_at<T>(ref)->previous;
    visit(*record_at<T>(ref), ref);
  }
}

// A new, zeroed record, or none for want of room.
template <class T>
struct Placed {
  T* record = nullptr;
  format::Ref ref = 0;

  explicit operator bool() const { return record != nullptr; }
  T* operator->() const { return record; }

  // Puts the finished record at the head of a list that has one writer at a time.
  void publish(format::Ref& head) const {
    record->previous = head;
    store_release(head, ref);
  }
};

// Hands out the room of one writer. Chunks start small, since many threads record little.
class Arena {
 public:
  template <class T>
  Placed<T> place(size_t trailing_bytes = 0) {
    const format::Ref ref = take(sizeof(T) + trailing_bytes);
    return {ref != 0 ? record_at<T>(ref) : nullptr, ref};
  }

  format::Ref place_text(std::string_view text);
  size_t placed_bytes() const { return placed_bytes_; }
  // For the next writer, who gets what is left of the last chunk.
  void pass_on() { taken_ = placed_bytes_ = 0; }

 private:
  format::Ref take(size_t size);

  format::Ref next_ = 0;
  format::Ref end_ = 0;
  size_t taken_ = 0;
  size_t placed_bytes_ = 0;
};

inline std::string_view text_at(format::Ref ref, const RecordingMap& map = g_recording.map()) {
  const auto* text = map.at<format::Text>(ref);
  return {reinterpret_cast<const char*>(text + 1), text->size};
}

// For records of the whole process: their arena and the header's lists, under one lock.
struct ProcessRecords {
  BriefLock lock;
  Arena arena;
  IdMap<format::Ref> shared;
  uint32_t shared_count = 0;
};
inline ProcessRecords g_process_records;

// One Text for all who ask for these bytes. It is never freed.
format::Ref shared_text(std::string_view text);

// One record for all who ask for this id, which `fill` prepares. It is never freed. None past the limit.
template <class T, class Fill>
format::Ref shared_record(uint64_t id, Fill fill) {
  const Locked locked(g_process_records.lock);
  if (!locked) return 0;
  if (const format::Ref known = g_process_records.shared.find(id)) return known;
  if (g_process_records.shared_count == format::kMaxSharedRecords) return 0;
  const auto made = g_process_records.arena.place<T>();
  if (!made) return 0;
  fill(*made.record);
  ++g_process_records.shared_count;
  return g_process_records.shared.put(id, made.ref) ? made.ref : 0;
}

}  // namespace hperf::agent
