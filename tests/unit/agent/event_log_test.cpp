#include <algorithm>
#include <random>
#include <vector>

#include "agent/calls/ended_pages.h"
#include "tests/unit/agent/recording_fixture.h"

namespace hperf::agent {
namespace {

class Events : public RecordingFixture {
 protected:
  void add_call(format::Ticks duration) {
    if (duration >= calls_->events.shortest_call())
      calls_->events.add_call({.kind = format::EventKind::kCall, .call = {0, duration}}, nullptr, "");
  }

  // Sorted: the lengths of the calls, or the sizes of the blocks.
  std::vector<uint64_t> kept(format::EventKind kind = format::EventKind::kCall) const {
    std::vector<uint64_t> found;
    for_each_record<format::EventPage>(thread_->pages, [&](const format::EventPage& page, auto) {
      for (const auto& event : std::span(reinterpret_cast<const format::Event*>(page.events), page.count)) {
        if (event.kind == kind)
          found.push_back(kind == format::EventKind::kCall ? event.call.duration : event.heap.size);
      }
    });
    std::ranges::sort(found);
    return found;
  }
};

TEST_F(Events, UnderTheBudgetAllAreKept) {
  start({EventBudget::Keep::kLongest, 1000});
  for (format::Ticks duration = 1; duration <= 500; ++duration) add_call(duration);
  EXPECT_EQ(kept().size(), 500);
  EXPECT_EQ(thread_->timeline_was_full, 0);
}

TEST_F(Events, PastItEveryCallAboveSomeLengthIsKept) {
  start({EventBudget::Keep::kLongest, 2000});
  std::mt19937_64 random(1);
  std::vector<uint64_t> all(20'000);
  for (uint64_t& duration : all) add_call(duration = 1 + (random() >> (40 + random() % 24)));
  const std::vector<uint64_t> found = kept();
  const format::Ticks shortest = calls_->events.shortest_call();
  const auto is_long = [&](uint64_t duration) { return duration >= shortest; };
  EXPECT_LE(found.size(), 1000);
  EXPECT_GT(std::ranges::count_if(found, is_long), 500);
  EXPECT_EQ(std::ranges::count_if(found, is_long), std::ranges::count_if(all, is_long));
}

TEST_F(Events, TheNewestCanBeKeptInstead) {
  start({EventBudget::Keep::kNewest, 200});
  for (format::Ticks duration = 5000; duration > 0; --duration) add_call(duration);
  EXPECT_EQ(kept().front(), 1);
  EXPECT_EQ(kept().back(), kept().size());
  EXPECT_NEAR(double(kept().size()), 100, 2);
}

TEST_F(Events, TheHeapKeepsAQuarter) {
  start({EventBudget::Keep::kLongest, 4000});
  for (uint64_t round = 1; round <= 10'000; ++round) {
    add_call(round * round);
    calls_->events.add_heap_event(format::EventKind::kAlloc, 0, {0, 0, round * round});
  }
  EXPECT_NEAR(double(kept(format::EventKind::kAlloc).size()), 1000, 100);
}

TEST_F(Events, AnEndedThreadGivesUpItsShortestCallsFirst) {
  for (const format::Ticks duration : {1000, 10, 100'000}) add_call(duration);
  const auto ended = std::make_unique<EndedPages>();
  ended->adopt(*thread_);
  ended->drop_least_important(RemovalPermit());
  EXPECT_EQ(kept(), (std::vector<uint64_t>{1000, 100'000}));
  EXPECT_EQ(ended->weight(), 4);
  EXPECT_EQ(thread_->timeline_was_full, 1);
}

}  // namespace
}  // namespace hperf::agent
