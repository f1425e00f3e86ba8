#include "agent/calls/event_log.h"

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "agent/base/check.h"
#include "agent/base/memory.h"

namespace hperf::agent {
namespace {

using format::Event;
using format::EventPage;

constexpr uint64_t kFirstAllowance = 32;
constexpr uint64_t kBudgetsPerProcess = 15;

uint64_t process_allowance_taken;  // by running threads

}  // namespace

void EventLog::reset_process_allowance() { process_allowance_taken = 0; }

void EventLog::start(Arena& arena, format::Thread& thread, EventBudget budget, size_t value_count) {
  new (this) EventLog();  // an assignment would take kilobytes of the program's stack
  arena_ = &arena;
  thread_ = &thread;
  budget_ = budget;
  event_size_ = sizeof(Event) + value_count * sizeof(uint64_t);
  slots_per_page_ = sizeof(EventPage::events) / event_size_;
  // A page is dropped whole, so it holds only a small share of a small budget.
  page_weight_ = std::clamp<uint64_t>(budget.events / 64, 2, UINT32_MAX);
  allowance_ = budget.keep == EventBudget::Keep::kAll ? budget.events : std::min(budget.events, kFirstAllowance);
  lowest_call_class_ = kCallClasses;
  lowest_heap_class_ = kEventClasses;
  if (budget.events == 0) {
    shortest_call_ = smallest_block_ = UINT64_MAX;
    drops_calls_ = true;
    thread.timeline_was_full = 1;
  }
}

uint32_t EventLog::class_of_length(format::Ticks length) const {
  const bool by_length = budget_.keep == EventBudget::Keep::kLongest;
  return by_length ? std::min(format::latency_bucket(length) / kBucketsPerClass, kCallClasses - 1) : 0;
}

void EventLog::add_wait(const format::WaitEvent& wait, format::Ticks length, uint8_t flags) {
  EventPage* page = length >= shortest_call_ ? page_for(class_of_length(length), 1, 1) : nullptr;
  if (page == nullptr) return;
  write(*page, page->count, {.kind = format::EventKind::kWait, .flags = flags, .wait = wait});
  store_release(page->count, page->count + 1);
}

bool EventLog::add_call(Event event, const uint64_t* values, std::string_view label) {
  const uint32_t rank = class_of_length(event.call.duration);
  const uint32_t slots = 1 + round_up(label.size(), format::kLabelBytesPerEvent) / format::kLabelBytesPerEvent;
  EventPage* page = page_for(rank, 2, slots);
  if (page == nullptr) return false;

  const uint32_t first = page->count;
  write(*page, first, event);
  if (event_size_ > sizeof event)
    std::memcpy(page->events + first * event_size_ + sizeof event, values, event_size_ - sizeof event);
  for (uint32_t slot = 1; slot < slots; ++slot) {
    event.kind = format::EventKind::kLabel;
    const size_t length = std::min(label.size(), sizeof event.label);
    std::fill(std::copy_n(label.data(), length, event.label), std::end(event.label), '\0');
    label.remove_prefix(length);
    write(*page, first + slot, event);
  }
  store_release(page->count, first + slots);
  return first == 0;
}

void EventLog::add_heap_event(format::EventKind kind, uint32_t depth, const format::HeapEvent& heap) {
  const bool by_size = budget_.keep == EventBudget::Keep::kLongest;
  EventPage* page = page_for(by_size ? kCallClasses + format::size_class(heap.size) : 0, 1, 1);
  if (page == nullptr) return;
  write(*page, page->count, {.kind = kind, .depth = depth, .heap = heap});
  store_release(page->count, page->count + 1);
}

void EventLog::write(EventPage& page, uint32_t slot, const Event& event) {
  auto& stored = *reinterpret_cast<Event*>(page.events + slot * event_size_);
  stored = event;
  stored.serial_low = static_cast<uint32_t>(serial_);
  stored.serial_high = static_cast<uint16_t>(serial_ >> 32);
}

EventPage* EventLog::page_for(uint32_t rank, uint32_t weight, uint32_t slots) {
  while (held_ + weight > allowance_) {
    if (!raise_allowance() && !make_room(rank)) return nullptr;
  }
  EventPage* page = classes_[rank].newest;
  if (page == nullptr || page->count + slots > slots_per_page_ || page->weight + weight > page_weight_) {
    while ((page = add_page(rank)) == nullptr) {
      budget_.events = allowance_ = held_;  // the recording is full
      if (!make_room(rank)) return nullptr;
    }
    uint32_t& lowest = rank < kCallClasses ? lowest_call_class_ : lowest_heap_class_;
    lowest = std::min(lowest, rank);
  }
  page->weight += weight;
  held_ += weight;
  if (rank >= kCallClasses) held_for_heap_ += weight;
  HPERF_CHECK(held_ <= allowance_ && held_for_heap_ <= held_ && page->count + slots <= slots_per_page_);
  ++serial_;
  return page;
}

EventPage* EventLog::add_page(uint32_t rank) {
  Class& pages = classes_[rank];
  EventPage* page = spare_;
  if (page != nullptr) {
    spare_ = page->next_in_class;
    page->next_in_class = nullptr;
  } else {
    const auto fresh = arena_->place<EventPage>();
    if (!fresh) return nullptr;
    fresh->event_size = event_size_;
    fresh.publish(thread_->pages);
    page = fresh.record;
    ++page_count_;
  }
  page->importance = rank;
  (pages.newest != nullptr ? pages.newest->next_in_class : pages.oldest) = page;
  return pages.newest = page;
}

// In steps, so that short threads do not use up the process's share.
bool EventLog::raise_allowance() {
  if (allowance_ >= budget_.events) return false;
  const uint64_t step = std::min(budget_.events - allowance_, allowance_ / 4);
  const uint64_t limit = std::max(format::kMaxProcessEvents, kBudgetsPerProcess * budget_.events);
  if (load_relaxed(process_allowance_taken) + step > limit && ended_.find != nullptr) ended_.find();
  const uint64_t taken = atomic_add(process_allowance_taken, step);
  if (taken > limit) {
    atomic_add(process_allowance_taken, -step);
    add_note(format::kTimelineLimitReached);
    budget_.events = allowance_;
    return false;
  }
  if (ended_.limit_events != nullptr) ended_.limit_events(limit - taken);
  taken_from_process_ += step;
  allowance_ += step;
  return true;
}

void EventLog::give_back_allowance() { atomic_add(process_allowance_taken, -std::exchange(taken_from_process_, 0)); }

// Drops the least important page, unless the event of class `rank` that needs the room is less important still.
bool EventLog::make_room(uint32_t rank) {
  thread_->timeline_was_full = 1;
  const bool for_heap = rank >= kCallClasses;
  const uint64_t heap_shares = held_for_heap_ * kHeapSharesInBudget;
  const bool from_heap = held_ == 0 ? for_heap : heap_shares > held_ || (for_heap && heap_shares >= held_);
  uint32_t& lowest = from_heap ? lowest_heap_class_ : lowest_call_class_;
  const uint32_t end = from_heap ? kEventClasses : kCallClasses;
  while (lowest < end && classes_[lowest].oldest == nullptr) ++lowest;
  drops_calls_ |= !from_heap;
  if (budget_.keep == EventBudget::Keep::kLongest) {
    const bool refused = from_heap == for_heap && rank <= lowest;
    refuse_up_to(refused ? rank : lowest);
    if (refused) return false;
  }
  if (lowest == end) return false;

  Class& pages = classes_[lowest];
  EventPage* page = pages.oldest;
  pages.oldest = page->next_in_class;
  if (pages.oldest == nullptr) pages.newest = nullptr;
  held_ -= page->weight;
  if (from_heap) held_for_heap_ -= page->weight;
  store_release(page->count, 0);
  store_release(page->generation, page->generation + 1);
  std::atomic_thread_fence(std::memory_order_release);
  page->weight = 0;
  page->next_in_class = spare_;
  spare_ = page;
  return true;
}

void EventLog::refuse_up_to(uint32_t rank) {
  if (rank < kCallClasses) {
    shortest_call_ = std::max(shortest_call_, format::latency_bucket_start((rank + 1) * kBucketsPerClass));
  } else {
    smallest_block_ = std::max(smallest_block_, (uint64_t{1} << (rank - kCallClasses)) + 1);
  }
}

}  // namespace hperf::agent
