// A thread's timeline, under a budget. Pages are sorted into classes by the length of their calls or the size of their
// blocks. Past the budget the lowest class gives up a page and admits no more, so nothing is ever copied.
//
// Terms
//   weight      In events of the report: a call weighs two, a heap event one.
//   budget      The weight that HPERF_EVENTS lets a thread keep.
//   allowance   The part of that which it has drawn from the process's limit so far.
//
// Invariants
//   - What is held never exceeds the allowance, nor that the budget.
//   - A callee is never longer than its caller, so the calls that stay still nest.
//   - Only its own thread writes. A reader may copy a page at any moment: see format::EventPage.
#pragma once

#include "agent/calls/event_classes.h"
#include "agent/format/calls.h"
#include "agent/format/events.h"
#include "agent/recording/recording.h"
#include "agent/settings/settings.h"

namespace hperf::agent {

// The threads that have ended, whose events count towards the process's limit until running threads need the room.
struct EndedThreads {
  void (*find)();  // each that it finds gives back its allowance
  void (*limit_events)(uint64_t most);
};

class EventLog {
 public:
  // `value_count` words follow each event.
  void start(Arena& arena, format::Thread& thread, EventBudget budget, size_t value_count);
  void share_with(EndedThreads ended) { ended_ = ended; }
  // When the thread has gone.
  void give_back_allowance();
  // For a new recording.
  static void reset_process_allowance();

  format::Ticks shortest_call() const { return shortest_call_; }
  uint64_t smallest_block() const { return smallest_block_; }
  uint64_t page_bytes() const { return page_count_ * sizeof(format::EventPage); }
  bool drops_calls() const { return drops_calls_; }

  // Returns whether it had to take a new page.
  bool add_call(format::Event event, const uint64_t* values, std::string_view label);
  // It is classed like a call of that length.
  void add_wait(const format::WaitEvent& wait, format::Ticks length, uint8_t flags);
  void add_heap_event(format::EventKind kind, uint32_t depth, const format::HeapEvent& heap);

 private:
  struct Class {
    format::EventPage* oldest;
    format::EventPage* newest;
  };

  uint32_t class_of_length(format::Ticks length) const;
  format::EventPage* page_for(uint32_t rank, uint32_t weight, uint32_t slots);
  format::EventPage* add_page(uint32_t rank);
  bool raise_allowance();
  bool make_room(uint32_t rank);
  void refuse_up_to(uint32_t rank);
  void write(format::EventPage& page, uint32_t slot, const format::Event& event);

  Arena* arena_;
  format::Thread* thread_;
  EventBudget budget_;
  EndedThreads ended_;
  uint64_t page_count_;
  uint32_t event_size_;
  uint32_t slots_per_page_;
  uint32_t page_weight_;
  uint64_t serial_;
  // In events of the report: a call weighs two.
  uint64_t allowance_;
  uint64_t taken_from_process_;
  uint64_t held_;
  uint64_t held_for_heap_;
  format::Ticks shortest_call_;
  uint64_t smallest_block_;
  bool drops_calls_;
  uint32_t lowest_call_class_;
  uint32_t lowest_heap_class_;
  format::EventPage* spare_;
  Class classes_[kEventClasses];
};

}  // namespace hperf::agent
