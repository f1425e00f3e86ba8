#include "agent/heap/live_total.h"

#include <algorithm>
#include <bit>

#include "agent/heap/resident_size.h"
#include "agent/recording/recording_clock.h"

namespace hperf::agent {
namespace {

// The curve follows changes of more than this share of the peak.
constexpr int64_t kPlotStepsInPeak = 256;
constexpr int64_t kLeastPlotStep = 512;
constexpr uint64_t kLeastResidentGapMicroseconds = 2000;

format::Ticks next_resident_reading;

// The first row is as long as the second.
format::CurvePoint* point_at(format::Ticks now) {
  constexpr int kFirstRowBits = 22;
  const format::Ticks elapsed = std::max(now, header().start) - header().start;
  const auto row = std::min<uint32_t>(std::bit_width(elapsed >> kFirstRowBits), format::kCurveRows - 1);
  const int point_bits = kFirstRowBits + std::max<int>(row, 1) - 1 - std::countr_zero(format::kCurveRowPoints);
  format::Ref& ref = header().heap.curve[row];
  if (load_acquire(ref) == 0) {
    const Locked locked(g_process_records.lock);
    if (locked && ref == 0) store_release(ref, g_process_records.arena.place<format::CurveRow>().ref);
    if (ref == 0) return nullptr;
  }
  return &record_at<format::CurveRow>(ref)->points[(elapsed >> point_bits) % format::kCurveRowPoints];
}

void read_resident_size(format::CurvePoint& point, format::Ticks now) {
  const format::Ticks due = load_relaxed(next_resident_reading);
  if (now < due || !atomic_replace(next_resident_reading, due, UINT64_MAX)) return;
  point.resident_bytes = read_resident_bytes();
  g_clock.refresh_anchor(now);
  const format::Ticks gap =
      std::max((now - header().start) / 32, g_clock.ticks_in_microseconds(kLeastResidentGapMicroseconds));
  store_release(next_resident_reading, now + gap);
}

}  // namespace

void LiveTotal::reset_process() {
  active_threads_ = 0;
  next_resident_reading = 0;
}

void LiveTotal::start() {
  joined_ = active_ = true;
  atomic_raise(header().heap.most_threads, atomic_add(active_threads_, 1));
}

void LiveTotal::end() {
  joined_ = true;
  if (!active_) return;
  active_ = false;
  flush();
  atomic_add(active_threads_, -1);
}

void LiveTotal::plot(int64_t live, bool alone) {
  format::ProcessHeap& heap = header().heap;
  const format::Ticks now = g_clock.now();
  if (atomic_raise(heap.peak_bytes, live)) store_relaxed(heap.peak_time, now);
  plotted_ = live;
  plot_step_ =
      std::max(load_relaxed(heap.peak_bytes) / kPlotStepsInPeak, alone ? kLeastPlotStep : format::kHeapBatchBytes);
  format::CurvePoint* point = point_at(now);
  if (point == nullptr) return;
  store_relaxed(point->live_bytes, live);
  atomic_raise(point->max_bytes, live);
  store_relaxed(point->time, now);
  read_resident_size(*point, now);
}

}  // namespace hperf::agent
