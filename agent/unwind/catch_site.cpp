#include "agent/unwind/catch_site.h"

#include <cstddef>
#include <initializer_list>

namespace hperf::agent {
namespace {

// The end of the Itanium ABI's __cxa_exception, up to the class of the _Unwind_Exception in it.
struct ExceptionTail {
  const uint8_t* action;
  const uint8_t* table;
  uintptr_t landing_pad;
  void* adjusted_object;
  uint64_t exception_class;
};

constexpr uint32_t kCxxLanguage = 'C' << 16 | '+' << 8 | '+';
constexpr uint8_t kOmitted = 0xff;
constexpr uint8_t kUleb128 = 0x01;
constexpr int64_t kCleanup = 0;

int64_t read_leb128(const uint8_t*& next, bool is_signed = false) {
  uint64_t value = 0;
  for (int shift = 7;; shift += 7) {
    const uint8_t byte = *next++;
    value |= uint64_t{byte & 0x7fU} << (shift - 7);
    if (byte < 0x80) return static_cast<int64_t>(is_signed && byte >= 0x40 ? value | ~uint64_t{0} << shift : value);
  }
}

// One link in the list of what a landing pad does: handlers, innermost first, and then perhaps a cleanup.
struct Action {
  int64_t type = kCleanup;
  const uint8_t* next = nullptr;

  explicit Action(const uint8_t* record) {
    if (record == nullptr) return;
    type = read_leb128(record, true);
    const uint8_t* origin = record;
    if (const int64_t offset = read_leb128(record, true); offset != 0) next = origin + offset;
  }
};

// A range of calls. Its addresses are offsets in the function.
struct CallRow {
  uintptr_t start = 0;
  uintptr_t length = 0;
  uintptr_t landing_pad = 0;
  const uint8_t* actions = nullptr;
};

template <class Wanted>
CallRow find_row(const uint8_t* next, const uint8_t* actions, Wanted wanted) {
  while (next < actions) {
    CallRow row;
    for (uintptr_t* field : {&row.start, &row.length, &row.landing_pad}) *field = read_leb128(next);
    if (const int64_t first = read_leb128(next); first != 0) row.actions = actions + first - 1;
    if (wanted(row)) return row;
  }
  return {};
}

bool contains(const uint8_t* actions, int64_t type) {
  while (actions != nullptr && Action(actions).type != type) actions = Action(actions).next;
  return actions != nullptr;
}

}  // namespace

CatchSite::CatchSite(const void* exception, uintptr_t function) : function_(function) {
  const auto& tail = *reinterpret_cast<const ExceptionTail*>(static_cast<const char*>(exception) -
                                                             offsetof(ExceptionTail, exception_class));
  if ((tail.exception_class >> 8 & 0xffffff) != kCxxLanguage || tail.table == nullptr || tail.action == nullptr) return;
  const uint8_t* next = tail.table;
  if (*next++ != kOmitted) return;
  if (*next++ != kOmitted) read_leb128(next);
  if (*next++ != kUleb128) return;
  const int64_t size = read_leb128(next);
  // clang's table starts with the function's own enter hook. gcc's hooks cannot throw, and its ranges run over them.
  if (size == 0 || *next != 0) return;
  calls_ = next;
  actions_ = next + size;
  handler_ = tail.action;
  landing_pad_ = tail.landing_pad;
}

bool CatchSite::encloses(uintptr_t site) const {
  const CallRow call =
      find_row(calls_, actions_, [&](const CallRow& row) { return site - 1 - function_ - row.start < row.length; });
  if (call.actions == nullptr || !contains(call.actions, Action(handler_).type)) return false;
  const CallRow thrower =
      find_row(calls_, actions_, [&](const CallRow& row) { return function_ + row.landing_pad == landing_pad_; });
  // clang lists a type once. Where neither destructors nor other handlers explain that the throw had a landing pad of
  // its own, a second try block for the type does, within the call.
  return call.landing_pad == thrower.landing_pad || contains(thrower.actions, kCleanup) ||
         Action(call.actions).type != Action(thrower.actions).type;
}

}  // namespace hperf::agent
