#include "collector/analysis/waits.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "collector/support/pattern.h"
#include "collector/symbols/names.h"

namespace hperf::analysis {
namespace {

auto key_of(const StackEntry& place) { return std::tuple(place.function, place.file, place.line); }

bool is_method_of_lock_class(const Function& function) {
  const std::string name = symbols::without_template_arguments(function.name);
  const std::vector<std::string_view> scopes = symbols::scopes_of(name);
  if (scopes.size() < 2) return false;
  const std::string owner(scopes[scopes.size() - 2]);
  constexpr const char* kClasses[] = {"*[Mm]utex", "*Lock",       "*Locker",  "*LockGuard",
                                      "*_lock",    "*lock_guard", "*CondVar", "*ConditionVariable",
                                      "*Semaphore"};
  return std::ranges::any_of(kClasses, [&](const char* pattern) { return matches(pattern, owner); });
}

StackEntry innermost_outside_runtime(const Profile& profile, const Stack& stack, LockClasses classes) {
  const std::vector<StackEntry> entries = stack_entries(profile, stack);
  const auto is_own = [&](const StackEntry& entry) { return !is_runtime_frame(profile.functions[entry.function]); };
  const auto own = std::ranges::find_if(entries, is_own);
  if (own == entries.end()) return entries.front();
  if (classes == LockClasses::kShown) return *own;
  const auto user = std::find_if(own, entries.end(), [&](const StackEntry& entry) {
    return is_own(entry) && !is_method_of_lock_class(profile.functions[entry.function]);
  });
  return user != entries.end() ? *user : *own;
}

// For each thread, those that hold the lock that it waits for.
std::vector<std::vector<Index>> wait_for_graph(const Profile& profile) {
  std::map<std::pair<Index, int64_t>, Index> blocked;
  for (Index thread = 0; thread < std::ssize(profile.threads); ++thread) {
    if (profile.threads[thread].open_wait)
      blocked[{profile.threads[thread].process, profile.threads[thread].id}] = thread;
  }
  std::vector<std::vector<Index>> holders(profile.threads.size());
  for (const auto& [key, thread] : blocked) {
    for (const int64_t id : profile.threads[thread].open_wait->held_by) {
      if (const auto holder = blocked.find({key.first, id}); holder != blocked.end())
        holders[thread].push_back(holder->second);
    }
  }
  return holders;
}

}  // namespace

StackEntry place_of_wait(const Profile& profile, const Wait& wait, LockClasses classes) {
  return wait.kind == WaitKind::kOther ? StackEntry() : innermost_outside_runtime(profile, wait, classes);
}

StackEntry place_of_cause(const Profile& profile, Index frame, LockClasses classes) {
  return innermost_outside_runtime(profile, {kNone, frame}, classes);
}

std::vector<BlamedPlace> blame_places(const Profile& profile, const std::vector<WaitCause>& causes,
                                      LockClasses classes) {
  std::vector<BlamedPlace> blamed;
  std::map<std::tuple<Index, std::string, int32_t>, size_t> rows;
  for (const WaitCause& cause : causes) {
    StackEntry place = place_of_cause(profile, cause.frame, classes);
    const auto [row, is_new] = rows.try_emplace(key_of(place), blamed.size());
    if (is_new) blamed.push_back({std::move(place)});
    blamed[row->second].total_ns += cause.total_ns;
  }
  std::ranges::stable_sort(blamed, std::greater(), &BlamedPlace::total_ns);
  return blamed;
}

std::vector<WaitGroup> group_waits(const Profile& profile, LockClasses classes) {
  std::vector<WaitGroup> groups;
  std::vector<std::vector<WaitCause>> causes;
  std::map<std::tuple<WaitKind, std::tuple<Index, std::string, int32_t>, std::string>, size_t> rows;
  for (Index index = 0; index < std::ssize(profile.waits); ++index) {
    const Wait& wait = profile.waits[index];
    if (wait.count == 0 && wait.total_ns == 0) continue;
    StackEntry place = place_of_wait(profile, wait, classes);
    const auto [row, is_new] = rows.try_emplace({wait.kind, key_of(place), wait.object}, groups.size());
    if (is_new)
      groups.push_back({.kind = wait.kind, .place = std::move(place), .object = wait.object, .largest = index});
    causes.resize(groups.size());
    WaitGroup& group = groups[row->second];
    group.waits.push_back(index);
    group.count += wait.count;
    group.total_ns += wait.total_ns;
    group.idle_ns += wait.idle ? wait.total_ns : 0;
    if (wait.max_ns > group.max_ns) group.max_is_bound = wait.max_is_bound;
    group.max_ns = std::max(group.max_ns, wait.max_ns);
    if (wait.total_ns > profile.waits[group.largest].total_ns) group.largest = index;
    causes[row->second].insert(causes[row->second].end(), wait.causes.begin(), wait.causes.end());
  }
  for (size_t row = 0; row < groups.size(); ++row) groups[row].causes = blame_places(profile, causes[row], classes);
  std::ranges::stable_sort(groups, std::greater(), &WaitGroup::total_ns);
  return groups;
}

// A depth-first search. No thread is named in two cycles.
std::vector<Deadlock> find_deadlocks(const Profile& profile) {
  enum class Visit : uint8_t { kNone, kOnPath, kDone };
  std::vector<std::vector<Index>> unfollowed = wait_for_graph(profile);
  std::vector<Visit> visits(unfollowed.size());
  std::vector<Deadlock> deadlocks;
  for (Index start = 0; start < std::ssize(unfollowed); ++start) {
    std::vector<Index> path;
    if (visits[start] == Visit::kNone) path.push_back(start);
    while (!path.empty()) {
      std::vector<Index>& holders = unfollowed[path.back()];
      visits[path.back()] = holders.empty() ? Visit::kDone : Visit::kOnPath;
      if (holders.empty()) {
        path.pop_back();
        continue;
      }
      const Index holder = holders.back();
      holders.pop_back();
      if (visits[holder] == Visit::kNone) path.push_back(holder);
      if (visits[holder] != Visit::kOnPath) continue;
      const auto first = std::find(path.rbegin(), path.rend(), holder).base() - 1;
      for (const Index thread : deadlocks.emplace_back(first, path.end())) visits[thread] = Visit::kDone;
      path.erase(first, path.end());
    }
  }
  return deadlocks;
}

std::string describe_awaited(WaitKind kind, const std::string& object) {
  const auto named = [&](const std::string& noun) {
    return object.empty() ? "a " + noun : (object.starts_with("allocated ") ? "a " : "the ") + noun + " " + object;
  };
  switch (kind) {
    case WaitKind::kLock: return named("lock");
    case WaitKind::kCondition: return named("condition");
    case WaitKind::kJoin: return "a thread or process to end";
    case WaitKind::kIo:
      return object.empty() ? "I/O" : object == "pipe" || object == "socket" ? "a " + object : "I/O on " + object;
    case WaitKind::kSleep: return "a sleep to end";
    case WaitKind::kOther: break;
    case WaitKind::kPreempted: return "a CPU";
  }
  return "something that no wrapper saw";
}

}  // namespace hperf::analysis
