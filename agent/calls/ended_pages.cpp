#include "agent/calls/ended_pages.h"

#include <algorithm>

#include "agent/base/check.h"
#include "agent/recording/recording.h"

namespace hperf::agent {

using format::EventPage;

void EndedPages::adopt(format::Thread& thread) {
  for (format::Ref* link = &thread.pages; *link != 0;) {
    EventPage& page = *record_at<EventPage>(*link);
    Class& pages = classes_[page.importance];
    page.link = link;
    page.thread = &thread;
    page.next_in_class = nullptr;
    page.older_in_class = pages.newest;
    (pages.newest != nullptr ? pages.newest->next_in_class : pages.oldest) = &page;
    pages.newest = &page;
    weight_ += page.weight;
    if (page.importance >= kCallClasses) heap_weight_ += page.weight;
    link = &page.previous;
  }
}

void EndedPages::drop_least_important(const RemovalPermit&) {
  HPERF_CHECK(weight_ > 0);
  const Class* first = classes_ + (heap_weight_ * kHeapSharesInBudget > weight_ ? kCallClasses : 0);
  drop(*std::find_if(first, std::cend(classes_), [](const Class& pages) { return pages.oldest != nullptr; })->oldest);
}

void EndedPages::drop_all_of(format::Thread& thread, const RemovalPermit&) {
  while (thread.pages != 0) drop(*record_at<EventPage>(thread.pages));
}

void EndedPages::drop(EventPage& page) {
  Class& pages = classes_[page.importance];
  (page.older_in_class != nullptr ? page.older_in_class->next_in_class : pages.oldest) = page.next_in_class;
  (page.next_in_class != nullptr ? page.next_in_class->older_in_class : pages.newest) = page.older_in_class;
  weight_ -= page.weight;
  if (page.importance >= kCallClasses) heap_weight_ -= page.weight;

  const format::Ref ref = *page.link;
  HPERF_CHECK(record_at<EventPage>(ref) == &page);
  page.thread->timeline_was_full |= page.weight != 0;
  if (page.previous != 0) record_at<EventPage>(page.previous)->link = page.link;
  store_release(*page.link, page.previous);
  free_record(ref, sizeof page);
}

}  // namespace hperf::agent
