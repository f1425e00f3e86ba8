#include "agent/heap/site_history.h"

#include <algorithm>
#include <cstdlib>

#include "agent/recording/free_records.h"
#include "agent/recording/recording_clock.h"

namespace hperf::agent {
namespace {

// A point lasts for at most this share of the process's age.
constexpr uint64_t kPointsInAge = 64;
// With each round of points, a change must be twice as large to get one. The first round takes any.
constexpr uint32_t kPointsInRound = 2048;
constexpr uint32_t kRounds = 12;
constexpr uint64_t kLeastAllocs = 32;

uint32_t process_point_count;

bool deserves_point(int64_t growth, uint64_t allocs) {
  const uint32_t round = load_relaxed(process_point_count) / kPointsInRound;
  if (round == 0 || round >= kRounds) return round == 0;
  return std::abs(growth) >= load_relaxed(header().heap.peak_bytes) >> (kRounds - round) || allocs >= kLeastAllocs
                                                                                                          << round;
}

}  // namespace

void SiteHistory::reset_process() { process_point_count = 0; }

void SiteHistory::free_points(const format::Thread& thread) {
  for_each_record<format::SitePoint>(thread.site_points, [](const format::SitePoint& point, format::Ref ref) {
    free_record(ref, sizeof point);
    atomic_add(process_point_count, -1);
  });
}

void SiteHistory::start(Arena& arena, format::Thread& thread) {
  arena_ = &arena;
  thread_ = &thread;
  clear();
}

format::SitePoint* SiteHistory::add_point(format::Ref site, format::Ticks now) {
  const auto point = arena_->place<format::SitePoint>();
  if (!point) return nullptr;
  point->site = site;
  point->start = now;
  point.publish(thread_->site_points);
  atomic_add(process_point_count, 1);
  latest_.put(mix(0, site), point.record);
  return point.record;
}

void SiteHistory::look_at(format::Ref site, format::Ticks now) {
  const format::Site& record = *record_at<format::Site>(site);
  const int64_t live = load_relaxed(record.own.bytes) + load_relaxed(record.foreign.bytes);
  const uint64_t allocs = load_relaxed(record.allocs);
  if (now == 0) now = g_clock.now();
  format::SitePoint* point = latest_.find(mix(0, site));
  if (point == nullptr || now - point->start > (now - header().start) / kPointsInAge) {
    const format::SitePoint before = point != nullptr ? *point : format::SitePoint{};
    point = deserves_point(live - before.live_bytes, allocs - before.allocs) ? add_point(site, now) : nullptr;
    if (point == nullptr) return;
  }
  point->live_bytes = live;
  point->max_bytes = std::max(point->max_bytes, live);
  point->allocs = allocs;
  point->alloc_bytes = load_relaxed(record.alloc_bytes);
  store_release(point->end, now);
}

}  // namespace hperf::agent
