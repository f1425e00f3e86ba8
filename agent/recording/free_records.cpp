#include "agent/recording/free_records.h"

#include <cstring>

#include "agent/base/memory.h"
#include "agent/recording/recording.h"
#include "agent/recording/recording_clock.h"

namespace hperf::agent {
namespace {

constexpr size_t kMostUnits = 64;
// A reader that takes longer has been stopped or killed.
constexpr uint64_t kLongestReadingMicroseconds = 10'000'000;

// A free record starts with the Ref of the next.
constinit struct {
  BriefLock lock;
  format::Ref first[kMostUnits + 1];
} free_lists{};

size_t units_in(size_t size) { return round_up(size, format::kUnit) / format::kUnit; }

bool is_being_read() {
  static uint32_t known_reader;
  static format::Ticks deadline;
  const uint32_t reader = load_acquire(header().reader);
  if (reader != known_reader) deadline = g_clock.now() + g_clock.ticks_in_microseconds(kLongestReadingMicroseconds);
  known_reader = reader;
  return reader != 0 && g_clock.now() < deadline;
}

}  // namespace

void free_record(format::Ref record, size_t size) {
  if (record == 0 || units_in(size) > kMostUnits) return;
  const Locked locked(free_lists.lock);
  if (!locked) return;
  format::Ref& first = free_lists.first[units_in(size)];
  *record_at<format::Ref>(record) = first;
  store_relaxed(first, record);
}

format::Ref take_free_record(size_t size) {
  const size_t units = units_in(size);
  if (units > kMostUnits || load_relaxed(free_lists.first[units]) == 0) return 0;
  format::Ref record = 0;
  if (const Locked locked(free_lists.lock); locked) {
    record = free_lists.first[units];
    if (record != 0) store_relaxed(free_lists.first[units], *record_at<format::Ref>(record));
  }
  if (record == 0) return 0;
  std::memset(record_at<char>(record), 0, units * format::kUnit);
  return record;
}

void forget_free_records() { free_lists = {}; }

RemovalPermit::RemovalPermit() : granted_(!is_being_read()) {
  if (granted_) atomic_add(header().removals, 1);
}

RemovalPermit::~RemovalPermit() {
  if (granted_) atomic_add(header().removals, 1);
}

}  // namespace hperf::agent
