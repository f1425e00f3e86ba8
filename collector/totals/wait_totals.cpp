#include "collector/totals/wait_totals.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "collector/symbols/shown_name.h"

namespace hperf::totals {
namespace {

using capture::add_figures;
using capture::CapturedThread;
using capture::CapturedWait;

// A read or a write that has been open for less is taken to be at work. Less blocked time than this is not worth a row.
constexpr int64_t kLeastUncheckedNs = 1'000'000;

WaitKind kind_of(format::WaitKind kind) {
  switch (kind) {
    case format::WaitKind::kLock: return WaitKind::kLock;
    case format::WaitKind::kCondition: return WaitKind::kCondition;
    case format::WaitKind::kJoin: return WaitKind::kJoin;
    case format::WaitKind::kIo: return WaitKind::kIo;
    case format::WaitKind::kSleep: break;
  }
  return WaitKind::kSleep;
}

template <class Visit>
void for_each_frame(const NamedImage& image, const capture::CapturedStack& stack, Visit visit) {
  for (const uint32_t address : stack.returns) {
    for (const symbols::SourceFrame& frame : image.symbols.of_return[address])
      visit(image.symbols.functions[frame.function], frame);
  }
}

std::string name_allocation(const NamedImage& image, const capture::CapturedStack& place) {
  std::string own, in_library;
  for_each_frame(image, place, [&](const symbols::NamedFunction& function, const symbols::SourceFrame& frame) {
    const bool is_library = function.origin == symbols::Origin::kSystem &&
                            !symbols::is_standard_library(function.name, function.definition.file, function.module);
    std::string& name = function.system ? in_library : own;
    if (!name.empty() || (function.system && !is_library)) return;
    name = "allocated in " +
           symbols::shown_name(function.name, function.definition.file, int32_t(function.definition.line));
    if (frame.line.line != 0) name += " at " + symbols::short_location(frame.line.file, int32_t(frame.line.line));
  });
  return own.empty() ? in_library : own;
}

class WaitTotaller {
 public:
  WaitTotaller(const NamedImage& image, const CapturedThread& thread, TimeStacks& stacks, ThreadProfile& profile)
      : image_(image),
        capture_(image.capture),
        thread_(thread),
        stacks_(stacks),
        profile_(profile),
        waits_(profile.waits) {}

  void run() {
    std::vector<Index> rows;
    rows.reserve(thread_.waits.size());
    for (const CapturedWait& wait : thread_.waits) rows.push_back(add(wait, object_name(wait.object)));
    for (const format::Event& event : thread_.wait_events) add_event(event, rows);
    if (thread_.open_wait) add_open(*thread_.open_wait);
    mark_idle();
    add_other();
  }

 private:
  std::string object_name(uint32_t index) const {
    if (index == kNoIndex) return "";
    const capture::CapturedObject& object = capture_.objects[index];
    if (object.variable != kNoIndex) return image_.symbols.of_variable[object.variable];
    return object.allocated_at != kNoIndex ? name_allocation(image_, capture_.places[object.allocated_at])
                                           : object.name;
  }

  Index add(const CapturedWait& captured, const std::string& object) {
    const Stack stack = stacks_.of_thread(captured.stack);
    const auto [entry, is_new] =
        rows_.try_emplace({stack.node, stack.frame, captured.kind, object}, std::ssize(waits_));
    if (is_new) {
      waits_.push_back({stack, kind_of(captured.kind), object});
      first_stacks_.push_back(captured.stack);
    }
    Wait& wait = waits_[entry->second];
    wait.count = add_figures(wait.count, captured.count);
    wait.total_ns = add_figures(wait.total_ns, capture_.time.ns(double(captured.total)));
    wait.max_ns = std::max(wait.max_ns, capture_.time.ns(double(captured.max)));
    for (const auto& [place, total] : captured.causes)
      wait.causes.push_back({stacks_.of_place(place), capture_.time.ns(double(total))});
    return entry->second;
  }

  void add_event(const format::Event& event, const std::vector<Index>& rows) {
    const format::WaitEvent& wait = event.wait;
    const int64_t start_ns = capture_.time.wall_ns(wait.start), length_ns = capture_.time.ns(double(wait.duration));
    WaitEvent& added =
        profile_.thread.timeline.waits.emplace_back(WaitEvent{start_ns, start_ns + length_ns, length_ns});
    if (wait.wait == kNoIndex) {
      added.off_cpu_ns = std::min<int64_t>(length_ns, wait.off_cpu_microseconds * int64_t{1000});
      added.kind = (event.flags & format::kPreempted) != 0 ? WaitKind::kPreempted : WaitKind::kOther;
      return;
    }
    added.wait = rows[wait.wait];
    added.kind = waits_[added.wait].kind;
    if (wait.cause == kNoIndex) return;
    added.cause = stacks_.of_place(wait.cause);
    added.cause_thread = wait.cause_tid;
  }

  void add_open(const capture::CapturedOpenWait& open) {
    const format::Ticks start = std::max(open.record.start, thread_.recording_since);
    const format::Ticks length = capture::excess(thread_.recording_until, start);
    const bool may_be_at_work = open.record.stack == 0 && capture_.time.ns(double(length)) < kLeastUncheckedNs;
    if (may_be_at_work && capture_.header.ending != format::Ending::kNone) return;
    CapturedWait wait = open.wait;
    wait.count = open.record.earlier == 0 && length != 0 && !may_be_at_work ? 1 : 0;
    wait.total = may_be_at_work ? 0 : length;
    wait.max = wait.total + open.record.earlier;
    const Index row = add(wait, open.file.empty() ? object_name(wait.object) : open.file);
    const int64_t start_ns = capture_.time.wall_ns(start), length_ns = capture_.time.ns(double(length));
    profile_.thread.open_wait = {
        row, capture_.time.wall_ns(open.record.start), {open.held_by.begin(), open.held_by.end()}};
    profile_.thread.timeline.waits.push_back({start_ns, start_ns + length_ns, length_ns, waits_[row].kind, row});
  }

  // A future, a latch or a barrier holds up work that is under way, and so does a condition in the main thread.
  bool may_be_idle(const Wait& wait, const capture::CapturedStack& stack) const {
    bool awaits_result = false;
    for_each_frame(image_, stack, [&](const symbols::NamedFunction& function, const symbols::SourceFrame&) {
      for (const std::string_view word : {"future", "latch", "barrier"})
        awaits_result |= function.name.starts_with("std::") && function.name.find(word) != std::string::npos;
    });
    const bool is_file = wait.object.starts_with('/');
    return (wait.kind == WaitKind::kCondition && !awaits_result && !profile_.thread.main) ||
           (wait.kind == WaitKind::kIo && !is_file) ||
           (wait.kind == WaitKind::kSleep && !profile_.thread.main && is_near_the_start(stack));
  }

  // A thread that polls sleeps in its loop, or in a helper of it. A sleep further down is part of some work.
  bool is_near_the_start(const capture::CapturedStack& stack) const {
    constexpr size_t kMostFunctions = 3;
    std::set<const symbols::NamedFunction*> own;
    const auto add = [&](const symbols::NamedFunction& function) {
      if (!function.system) own.insert(&function);
    };
    for (uint32_t node = stack.node; node != kNoIndex; node = thread_.nodes[node].parent) {
      const uint32_t callee = thread_.nodes[node].callee;
      if (callee != kNoIndex) add(image_.symbols.functions[image_.function_of(thread_.callees[callee])]);
    }
    for_each_frame(image_, stack,
                   [&](const symbols::NamedFunction& function, const symbols::SourceFrame&) { add(function); });
    return own.size() <= kMostFunctions;
  }

  size_t depth_of(const capture::CapturedStack& stack) const {
    size_t depth = 0;
    for (uint32_t node = stack.node; node != kNoIndex; node = thread_.nodes[node].parent) ++depth;
    for_each_frame(image_, stack, [&](const symbols::NamedFunction& function, const symbols::SourceFrame& frame) {
      depth += !frame.inlined && !(function.system && symbols::is_standard_library(
                                                          function.name, function.definition.file, function.module));
    });
    return depth;
  }

  // A thread waits for work at the top of its loop, again and again, for life or until the end. Any wait that the work
  // itself makes lies deeper.
  void mark_idle() {
    const Thread& thread = profile_.thread;
    Wait* idle = nullptr;
    size_t least_depth = 0;
    for (size_t row = 0; row < waits_.size(); ++row) {
      const capture::CapturedStack& stack = thread_.stacks[first_stacks_[row]];
      const bool is_open = thread.open_wait && thread.open_wait->wait == Index(row);
      const bool is_lifelong = !thread.main && waits_[row].total_ns > (thread.end_ns - thread.start_ns) / 10 * 9;
      if ((waits_[row].count < 2 && !is_open && !is_lifelong) || !may_be_idle(waits_[row], stack)) continue;
      const size_t depth = stack.truncated ? SIZE_MAX : depth_of(stack);
      if (idle != nullptr && std::pair(depth, -waits_[row].total_ns) >= std::pair(least_depth, -idle->total_ns))
        continue;
      idle = &waits_[row];
      least_depth = depth;
    }
    if (idle != nullptr) idle->idle = true;
  }

  void add_other() {
    const std::optional<ThreadTimes>& times = profile_.thread.times;
    if (!times || !times->blocked_ns || capture_.header.pause_switches != 0 ||
        (capture_.header.notes & format::kWasDisabled) != 0)
      return;
    int64_t left_ns = *times->blocked_ns;
    for (const Wait& wait : waits_) left_ns = std::max<int64_t>(0, left_ns - wait.total_ns);
    if (left_ns >= kLeastUncheckedNs)
      waits_.push_back({stacks_.of_marker(Marker::kUnseenWait), WaitKind::kOther, "", false, 0, left_ns});
    find_hidden_preemption(left_ns, times->preempted_ns.value_or(0));
  }

  // The agent calls a whole stretch blocked if the thread blocked in it at all. The thread's totals tell better.
  void find_hidden_preemption(int64_t unseen_ns, int64_t preempted_ns) {
    std::vector<WaitEvent>& events = profile_.thread.timeline.waits;
    for (const WaitEvent& event : events) preempted_ns -= event.kind == WaitKind::kPreempted ? event.off_cpu_ns : 0;
    for (WaitEvent& event : events) {
      const int64_t half_ns = event.off_cpu_ns / 2;
      if (event.wait != kNone || event.kind != WaitKind::kOther || half_ns <= unseen_ns || half_ns > preempted_ns)
        continue;
      event.kind = WaitKind::kPreempted;
      preempted_ns -= event.off_cpu_ns;
    }
  }

  const NamedImage& image_;
  const capture::Capture& capture_;
  const CapturedThread& thread_;
  TimeStacks& stacks_;
  ThreadProfile& profile_;
  std::vector<Wait>& waits_;
  std::vector<uint32_t> first_stacks_;  // for each of them
  std::map<std::tuple<Index, Index, format::WaitKind, std::string>, Index> rows_;
};

}  // namespace

void total_waits(const NamedImage& image, const CapturedThread& thread, TimeStacks& stacks, ThreadProfile& profile) {
  WaitTotaller(image, thread, stacks, profile).run();
}

}  // namespace hperf::totals
