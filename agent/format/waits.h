// What a thread has waited for, and who kept it waiting.
#pragma once

#include <cstdint>

#include "agent/format/units.h"

namespace hperf::format {

enum class WaitKind : uint32_t { kLock, kCondition, kJoin, kIo, kSleep };

// What was waited for. It belongs to the process, and is never freed. One of the three is set.
struct WaitObject {
  CodeAddress variable;  // a lock in a module's data
  Ref allocated_at;      // CodePlace: a lock on the heap
  Ref name;              // Text: a file's path, `pipe` or `socket`
};

// The finished waits of one stack for one object.
struct Wait {
  Ref previous;
  Ref stack;   // StackFrame
  Ref object;  // or none
  WaitKind kind;
  uint64_t count;
  Ticks total;
  Ticks max;
  Ref causes;
};

// One who held the lock, or signalled the condition, and the part of Wait::total that is theirs.
struct WaitCause {
  Ref previous;
  Ref place;  // CodePlace
  Ticks total;
};

// The call that a thread is blocked in now, or may be.
struct OpenWait {
  Ticks start;  // 0 for none; stored last
  WaitKind kind;
  Ref stack;            // or none, where the call seldom waits. Then there is only:
  CodeAddress caller;   // its return address
  Ref object;           // or none
  int32_t descriptor;   // for I/O on one; else -1
  uint64_t address;     // of the lock or condition, or 0
  uint64_t released;    // that of the mutex that it has let go, to wait for a condition; else 0
  uint32_t is_endless;  // it has no time limit
  Ticks earlier;        // recorded already, before a signal handler ran
  uint64_t sp;          // private
};

struct HeldLock {
  uint64_t address;
  uint64_t caller;  // the return address of the call that took it
  uint64_t sp;      // private
};

inline constexpr uint32_t kMaxHeldLocks = 15;

// A blocked thread's locks cannot change, so these and the open waits show a deadlock exactly.
struct ThreadWaits {
  OpenWait open;
  Ref waits;
  uint32_t held_count;
  HeldLock held[kMaxHeldLocks];  // past the limit, an older one is forgotten
};

}  // namespace hperf::format
