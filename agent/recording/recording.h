// The process's recording, and room for records in it.
#pragma once

#include <string_view>

#include "agent/recording/recording_file.h"

namespace hperf {

inline RecordingFile g_recording;

inline format::Header& header() { return g_recording.header(); }
inline void add_note(format::Note note) { atomic_or(header().notes, note); }

template <class T>
[[gnu::always_inline]] inline T* record_at(format::Ref ref) {
  return g_recording.at<T>(ref);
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
  // Takes the chunks out of the resident set. They stay in the file, and can still be used.
  void release_pages() const;

 private:
  struct Chunk {
    format::Ref previous;
    size_t size;
  };

  format::Ref take(size_t size);

  format::Ref next_ = 0;
  format::Ref end_ = 0;
  format::Ref chunks_ = 0;
  size_t taken_ = 0;
};

inline std::string_view text_at(format::Ref ref) {
  const auto* text = record_at<format::Text>(ref);
  return {reinterpret_cast<const char*>(text + 1), text->size};
}

// For records of the whole process: their arena and the header's lists, under one lock.
struct ProcessRecords {
  BriefLock lock;
  Arena arena;
};
inline ProcessRecords g_process_records;

}  // namespace hperf
