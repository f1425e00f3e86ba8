#include "collector/exports/go_profiles.h"

#include <algorithm>
#include <cmath>

#include "agent/platform/clock.h"
#include "collector/analysis/stacks.h"
#include "collector/analysis/waits.h"
#include "collector/exports/pprof_file.h"
#include "collector/model/cpu.h"
#include "collector/support/error.h"

namespace hperf::exports {
namespace {

constexpr PprofType kCpuTime = {"cpu", "nanoseconds"}, kContentions = {"contentions", "count"};

PprofHeader header_of(const Profile& profile, GoProfile kind) {
  switch (kind) {
    case GoProfile::kCpu:
      if (!is_sampled(profile)) throw InputError("the process is not sampled; see HPERF_SAMPLE");
      return {{{"samples", "count"}, kCpuTime}, "", kCpuTime, std::llround(sample_period_ns(profile))};
    case GoProfile::kHeap:
    case GoProfile::kAllocs:
      if (!profile.heap) throw InputError("the process does not record its heap; see HPERF_HEAP");
      return {
          {{"alloc_objects", "count"}, {"alloc_space", "bytes"}, {"inuse_objects", "count"}, {"inuse_space", "bytes"}},
          kind == GoProfile::kAllocs ? "alloc_space" : "",
          {"space", "bytes"},
          1};
    case GoProfile::kMutex:
    case GoProfile::kBlock: break;
  }
  if (!has_waits(profile)) throw InputError("the process does not record waits; see HPERF_WAITS");
  return {{kContentions, {"delay", "nanoseconds"}}, "", kContentions, 1};
}

class StackWriter {
 public:
  StackWriter(const Profile& profile, PprofFile& file) : profile_(profile), file_(file) {}

  void add(const Stack& stack, std::initializer_list<int64_t> values, std::initializer_list<PprofLabel> labels = {}) {
    if (std::ranges::all_of(values, [](int64_t value) { return value == 0; })) return;
    std::vector<uint64_t> locations;
    for (const analysis::StackEntry& entry : analysis::stack_entries(profile_, stack)) {
      // In pprof a function has only one file.
      const Function& function = profile_.functions[entry.function];
      locations.push_back(file_.location(entry.function, entry.file == function.file ? entry.line : function.line));
    }
    file_.add_sample(locations, values, labels);
  }

  // As in Go, a lock's delay belongs to where it was held. What no holder explains stays with the waiter.
  void add_contention(const Wait& wait) {
    const std::string& waiter = profile_.functions[analysis::place_of_wait(profile_, wait).function].name;
    int64_t blamed_ns = 0, blamed_count = 0;
    const auto blame = [&](const Stack& stack, int64_t ns) {
      blamed_ns += ns;
      const double share = wait.total_ns > 0 ? std::min(1.0, double(blamed_ns) / double(wait.total_ns)) : 1;
      const int64_t count = std::llround(double(wait.count) * share) - blamed_count;
      blamed_count += count;
      add(stack, {count, ns}, {{"lock", wait.object}, {"waiter", waiter}});
    };
    for (const WaitCause& cause : wait.causes) blame({kNone, cause.frame}, cause.total_ns);
    // Less is the rounding of the causes.
    if (wait.causes.empty() || wait.total_ns - blamed_ns > wait.count + std::ssize(wait.causes))
      blame(wait, wait.total_ns - blamed_ns);
  }

 private:
  const Profile& profile_;
  PprofFile& file_;
};

void add_stacks(const Profile& profile, GoProfile kind, StackWriter out) {
  switch (kind) {
    case GoProfile::kCpu:
      for (const Sample& sample : profile.samples) out.add(sample, {sample.count, sample.cpu_ns});
      return;
    case GoProfile::kHeap:
    case GoProfile::kAllocs:
      for (const Site& site : profile.heap->sites)
        out.add(site, {site.costs.allocs, site.costs.alloc_bytes, site.costs.leaks, site.costs.leaked_bytes});
      return;
    case GoProfile::kMutex:
      for (const Wait& wait : profile.waits) {
        if (wait.kind == WaitKind::kLock) out.add_contention(wait);
      }
      return;
    case GoProfile::kBlock:
      for (const Wait& wait : profile.waits) {
        if (wait.kind != WaitKind::kOther)
          out.add(wait, {wait.count, wait.total_ns}, {{"kind", wait_kind_name(wait.kind)}});
      }
  }
}

}  // namespace

std::string go_profile(const Profile& profile, GoProfile kind, bool is_interval) {
  PprofHeader header = header_of(profile, kind);
  header.duration_ns = is_interval ? profile.end_ns - profile.start_ns : 0;
  header.time_ns = int64_t(read_clock_ns(CLOCK_REALTIME)) - header.duration_ns;
  std::string bytes;
  PprofFile file(profile, header, [&](std::string_view part) { bytes += part; });
  add_stacks(profile, kind, {profile, file});
  file.finish();
  return bytes;
}

}  // namespace hperf::exports
