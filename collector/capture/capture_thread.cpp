// Lists are read in the opposite order to that in which the agent extends them: events and sites, then the nodes that
// they name, then the functions. So in a running process too every link leads to a record that was read, and the
// totals hold at least what the timeline shows.
#include "collector/capture/capture_thread.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "collector/model/profile.h"

namespace hperf::capture {
namespace {

constexpr int kTriesAtAChangingNode = 8;

bool is_known(format::EventKind kind) {
  switch (kind) {
    case format::EventKind::kCall:
    case format::EventKind::kAlloc:
    case format::EventKind::kFree:
    case format::EventKind::kWait:
    case format::EventKind::kLabel: return true;
  }
  return false;
}

int64_t sum_of_live(int64_t own, int64_t foreign) {
  return std::clamp<int64_t>(int64_t(uint64_t(own) + uint64_t(foreign)), 0, kMaxFigure);
}

}  // namespace

CapturedThread ThreadCopier::copy(format::Ref ref) {
  CapturedThread thread{.ref = ref};
  stacks_ = {};
  const auto current = [&]() -> const format::Thread& {
    file_.read(ref, thread.record);
    return thread.record;
  };
  if (timelines_) copy_events(current().pages, thread);
  copy_sites(current(), thread);
  current();
  copy_waits(thread);
  copy_samples(thread);
  current();
  copy_open_wait(thread);
  const format::Thread at_open_wait = thread.record;
  copy_nodes(current().nodes, thread);
  copy_functions(current().functions, thread);
  thread.record.waiting = at_open_wait.waiting;
  const format::Thread& record = thread.record;
  thread.name.assign(record.name, strnlen(record.name, sizeof record.name));
  if (record.folded_threads != 0 && thread.name.empty()) thread.name = kNameOfOtherThreads;
  thread.start = std::max(record.start, capture_.header.start);
  thread.end = std::max({thread.end, thread.start, record.end, record.cpu_synced, record.cpu.latest_at});
  return thread;
}

void ThreadCopier::copy_events(format::Ref head, CapturedThread& thread) {
  std::vector<format::Ref> pages;
  size_t count = 0;
  struct PageStart {
    format::Ref previous;
    uint32_t generation;
    uint32_t count;
  };
  static_assert(offsetof(PageStart, count) == offsetof(format::EventPage, count));
  file_.walk<PageStart>(head, [&](format::Ref ref, const PageStart& start) {
    pages.push_back(ref);
    count += std::min<size_t>(start.count, sizeof format::EventPage::events / sizeof(format::Event));
  });
  thread.events.reserve(count);
  std::reverse(pages.begin(), pages.end());  // until pages are reused, this is close to the order of their events
  for (const format::Ref ref : pages) {
    PageStart before{}, after{};
    format::EventPage page;
    if (!file_.read(ref, before) || !file_.read(ref, page) || !file_.read(ref, after)) continue;
    if (before.generation != after.generation || after.count < before.count) continue;
    page.count = before.count;
    if (page.count != 0) copy_page(page, thread);
  }
}

void ThreadCopier::copy_page(const format::EventPage& page, CapturedThread& thread) {
  const size_t words = capture_.words_per_event();
  if (page.event_size < sizeof(format::Event) + words * sizeof(uint64_t) ||
      page.count > sizeof page.events / page.event_size) {
    file_.mark_damaged();
    return;
  }
  for (size_t index = 0; index < page.count; ++index) {
    const unsigned char* bytes = page.events + index * page.event_size;
    format::Event event;
    std::memcpy(&event, bytes, sizeof event);
    if (!is_known(event.kind)) {
      file_.mark_damaged();
      continue;
    }
    switch (event.kind) {
      case format::EventKind::kCall: thread.end = std::max(thread.end, event.call.start + event.call.duration); break;
      case format::EventKind::kAlloc:
      case format::EventKind::kFree: thread.end = std::max(thread.end, event.heap.time); break;
      case format::EventKind::kWait:
        thread.end = std::max(thread.end, event.wait.start + event.wait.duration);
        thread.wait_events.push_back(event);
        continue;
      case format::EventKind::kLabel:
        thread.labels[serial_of(event)].append(event.label, strnlen(event.label, sizeof event.label));
        continue;
    }
    thread.events.push_back(event);
    for (size_t word = 0; word < words; ++word) {
      std::memcpy(&thread.event_words.emplace_back(), bytes + sizeof event + word * sizeof(uint64_t), sizeof(uint64_t));
    }
  }
}

void ThreadCopier::copy_sites(const format::Thread& record, CapturedThread& thread) {
  file_.walk<format::Site>(record.sites,
                           [&](format::Ref ref, const format::Site& site) { copy_site(ref, site, site.node, thread); });
  file_.walk<format::KeptSite>(record.kept_sites, [&](format::Ref, const format::KeptSite& kept) {
    if (format::Site site; file_.visit(kept.site, site)) copy_site(kept.site, site, kept.node, thread);
  });
  std::reverse(thread.sites.begin(), thread.sites.end());
}

void ThreadCopier::copy_blocks(const format::Site& site, CapturedSite& copy) {
  const int64_t peak = capture_.header.heap.peak_bytes;
  copy.costs.allocs = bounded(site.allocs);
  copy.costs.alloc_bytes = bounded(site.alloc_bytes);
  copy.costs.leaks = bounded(excess(site.allocs, site.own_frees + site.foreign_frees));
  copy.costs.leaked_bytes = copy.costs.leaks != 0 ? sum_of_live(site.own.bytes, site.foreign.bytes) : 0;
  copy.costs.peak_bytes = sum_of_live(bytes_at_peak(site.own, peak), bytes_at_peak(site.foreign, peak));
  copy.costs.temporaries = std::min(bounded(site.temporaries), copy.costs.allocs);

  if (capture_.was_searched()) {
    copy.costs.lost_blocks = std::min<int64_t>(site.lost_blocks, copy.costs.leaks);
    copy.costs.lost_bytes = std::min(bounded(site.lost_bytes), copy.costs.leaked_bytes);
  }
  format::SizeCounts others{};
  file_.read(site.other_sizes, others);
  int64_t rest = copy.costs.allocs;
  for (uint32_t size_class = 0; size_class < format::kSizeClasses; ++size_class) {
    const int64_t blocks = std::min(bounded(others.blocks[size_class]), rest);
    if (blocks != 0) copy.sizes.emplace_back(size_class, blocks);
    rest -= blocks;
  }
  if (rest != 0) copy.sizes.emplace_back(std::min(site.first_size_class, format::kSizeClasses - 1), rest);
}

void ThreadCopier::copy_site(format::Ref ref, const format::Site& site, format::Ref node, CapturedThread& thread) {
  if (site.allocs == 0) return;
  CapturedSite& copy = thread.sites.emplace_back();
  copy.ref = ref;
  copy.stack.node = node;  // a Ref until the nodes are read
  copy.stack.truncated = site.truncated != 0;
  if (site.is_mapping != 0) {
    copy.costs.mapped_bytes = bounded(site.alloc_bytes);
    copy.mapped = {sum_of_live(bytes_at_peak(site.own, capture_.header.memory.mapped_peak_bytes), 0),
                   sum_of_live(site.own.bytes, 0)};
  } else {
    copy_blocks(site, copy);
  }
  format::CodeAddress frames[format::kMaxSiteFrames];
  const size_t count = std::min(site.frame_count, format::kMaxSiteFrames);
  if (!file_.read_bytes(uint64_t{ref} * format::kUnit + sizeof site, frames, count * sizeof frames[0])) return;
  const size_t on_stack = std::find(frames, frames + count, format::kFramesOffPath) - frames;
  copy.stack.returns.resize(on_stack);
  for (size_t i = 0; i < on_stack; ++i) copy.stack.returns[i] = capture_.returns.add(frames[i]);
  if (copy.costs.leaks == 0) return;
  for (size_t i = on_stack + 1; i < count; ++i) copy.off_path.push_back(capture_.returns.add(frames[i]));
}

// Gives a moment at which the node's call was open. A call that ended while we read might be in `total` already.
format::Ticks ThreadCopier::settle_open_call(format::Ref ref, format::Node& node) {
  for (int attempt = 0; node.start != 0 && attempt < kTriesAtAChangingNode; ++attempt) {
    const format::Ticks now = clock_();
    if (now == 0) return 0;
    const format::Node before = node;
    file_.read(ref, node);
    if (node.start == before.start && node.total == before.total) return now;
  }
  node.start = 0;  // its calls are so short that the one in flight adds nothing
  return 0;
}

void ThreadCopier::copy_nodes(format::Ref head, CapturedThread& thread) {
  KeyIndex newest_first;
  file_.walk<format::Node>(head, [&](format::Ref ref, format::Node& node) {
    const format::Ticks seen_at = settle_open_call(ref, node);
    const uint32_t number = newest_first.add(ref);
    if (node.start != 0) thread.open.push_back({number, node.start, seen_at});
    thread.end = std::max({thread.end, node.start, seen_at});
    if (const uint32_t slot = node.deferred.slot(); slot != 0) {
      thread.latency.push_back({node.function, slot - 1, {1, node.deferred.overhead()}});  // a Ref for now
    }
    format::NodeExtra extra;
    const bool has_extra = file_.read(node.extra, extra);
    if (has_extra) {
      extra.untimed_calls = excess(extra.untimed_calls, node.exit_rule.untimed_calls_left());
      thread.extras.push_back(extra);
    }
    thread.nodes.push_front({node.parent, node.function, has_extra ? uint32_t(thread.extras.size() - 1) : kNoIndex,
                             node.flags, uint64_t(bounded(node.calls)), node.total, node.min, node.max,
                             float(overhead_ticks(node.min_overhead)), float(overhead_ticks(node.max_overhead)),
                             overhead_ticks(node.agent_time)});
  });

  const uint32_t count = thread.nodes.size();
  const auto index_of = [&](format::Ref ref, uint32_t limit) {
    const uint32_t number = newest_first.find(ref);
    if (number != kNoIndex && count - 1 - number < limit) return count - 1 - number;
    if (ref != 0) file_.mark_damaged();
    return kNoIndex;
  };
  uint32_t index = 0;
  for (CapturedNode& node : thread.nodes) node.parent = index_of(node.parent, index++);
  for (CapturedSite& site : thread.sites) site.stack.node = index_of(site.stack.node, count);
  for (CapturedStack& stack : thread.stacks) stack.node = index_of(stack.node, count);
  for (format::NodeExtra& extra : thread.extras) extra.folded_into = index_of(extra.folded_into, count);
  for (OpenCall& call : thread.open) call.node = count - 1 - call.node;
  std::reverse(thread.open.begin(), thread.open.end());
}

void ThreadCopier::copy_functions(format::Ref head, CapturedThread& thread) {
  KeyIndex callees;
  std::vector<CapturedBucket> deferred = std::exchange(thread.latency, {});
  file_.walk<format::Function>(head, [&](format::Ref ref, const format::Function& function) {
    const uint32_t callee = callees.add(ref);
    if (function.scope_name == 0) {
      thread.callees.push_back({false, capture_.entries.add(function.address)});
    } else {
      const auto [scope, is_new] = scopes_.try_emplace(file_.text(function.scope_name), scopes_.size());
      if (is_new) capture_.scopes.push_back(scope->first);
      thread.callees.push_back({true, scope->second});
    }
    const auto copy_buckets = [&](const auto& buckets, uint32_t number) {
      for (const format::LatencyBucket& bucket : buckets) {
        if (bucket.calls != 0) thread.latency.push_back({callee, number, bucket});
        ++number;
      }
    };
    copy_buckets(function.short_buckets, 0);
    for (uint32_t index = 0; index < format::kLongRows; ++index) {
      format::LatencyRow row;
      if (file_.read(function.long_rows[index], row)) {
        copy_buckets(row.buckets, format::kShortBuckets + index * format::kBucketsPerRow);
      }
    }
  });

  for (CapturedBucket& call : deferred) {
    call.callee = callees.find(call.callee);
    if (call.callee != kNoIndex) thread.latency.push_back(call);
  }
  for (CapturedNode& node : thread.nodes) {
    node.callee = callees.find(node.callee);
    if (node.callee != kNoIndex || (node.flags & format::kExcluded) != 0) continue;
    node.flags = format::kExcluded;
    file_.mark_damaged();
  }
  for (format::NodeExtra& extra : thread.extras) extra.flat_caller = callees.find(extra.flat_caller);
  for (format::Event& event : thread.events) {
    if (event.kind == format::EventKind::kCall) event.function = callees.find(event.function);
  }
}

}  // namespace hperf::capture
