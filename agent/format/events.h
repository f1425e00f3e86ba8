// A thread's timeline. A call is written once, when it ends, so in the order of `serial` callees come before their
// caller. Pages are in no order: each holds events of like importance, and the least important is reused first.
//
// An event belongs to the next call, by `serial`, whose depth is one less and whose time holds it; after the last
// event come the open nodes. Where there is no such call it was dropped, and the event is dropped with it.
#pragma once

#include <cstdint>

#include "agent/format/units.h"

namespace hperf::format {

struct Thread;

enum class EventKind : uint8_t { kCall, kAlloc, kFree, kLabel, kWait };

enum EventFlag : uint8_t {
  kUnfinished = 1U << 0,
  kInherited = 1U << 1,
  kCalleeTimeUnknown = 1U << 2,  // some callees may not have been timed
  kPreempted = 1U << 3,          // of a WaitEvent with no Wait
  kLostHooks = 1U << 4,          // a call whose end was not seen. It is not shown, and only encloses its callees
};

inline constexpr size_t kLabelBytesPerEvent = 32;
inline constexpr size_t kMaxLabelBytes = 3 * kLabelBytesPerEvent;

struct CallEvent {
  Ticks start;
  Ticks duration;
  Ticks in_callees;   // direct ones, kept or not
  Overhead overhead;  // as in LatencyBucket
};

struct HeapEvent {
  Ticks time;
  uint64_t address;
  uint64_t size;
};

// It has no depth, and belongs to no call.
struct WaitEvent {
  Ticks start;
  Ticks duration;
  // With no Wait, the thread was pre-empted, or blocked where no wrapper saw it, for `off_cpu_microseconds` of that
  // time.
  Ref wait;
  Ref cause;  // CodePlace or none: the chief one
  uint32_t cause_tid;
  uint32_t off_cpu_microseconds;
};

// Followed by the growth over the call of each counter, and then, with cpu-time, by the Ticks that it waited.
struct Event {
  uint32_t serial_low;
  uint16_t serial_high;
  EventKind kind;
  uint8_t flags;
  uint32_t depth;  // calls open around it, not counting excluded ones
  Ref function;
  union {
    CallEvent call;
    HeapEvent heap;
    WaitEvent wait;
    char label[kLabelBytesPerEvent];  // zero-padded; the parts directly follow their call, and share its serial
  };
};

constexpr uint64_t serial_of(const Event& event) { return uint64_t{event.serial_high} << 32 | event.serial_low; }

// To reuse a page the agent zeroes `count` and then raises `generation`: a copy of a live page is good if `generation`
// is the same before and after it.
struct EventPage {
  Ref previous;
  uint32_t generation;
  uint32_t count;             // release-stored after the event is written
  uint32_t event_size;        // sizeof(Event) and what follows each
  EventPage* next_in_class;   // private
  uint32_t weight;            // private
  uint32_t importance;        // private: its class
  EventPage* older_in_class;  // private, like the next two, once its thread has ended
  Ref* link;                  // what points here
  Thread* thread;
  alignas(kUnit) unsigned char events[960];
};

static_assert(sizeof(Event) == 48 && sizeof(EventPage) == 1024);

}  // namespace hperf::format
