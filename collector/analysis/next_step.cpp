#include "collector/analysis/next_step.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "collector/analysis/names.h"
#include "collector/analysis/overhead.h"
#include "collector/analysis/selection.h"
#include "collector/analysis/waits.h"
#include "collector/analysis/worthy_files.h"
#include "collector/model/cpu.h"
#include "collector/support/text.h"
#include "collector/support/units.h"

namespace hperf::analysis {
namespace {

using Step = std::optional<std::string>;

// Each method gives its step if the run calls for it.
class Adviser {
 public:
  Adviser(const Profile& profile, bool shows_lines, const std::string& run)
      : profile_(profile),
        shows_lines_(shows_lines),
        run_(run),
        costs_(overall_costs(profile)),
        cpu_(cpu_totals(profile)),
        waits_(group_waits(profile)) {}

  Step deadlock() const {
    if (find_deadlocks(profile_).empty()) return {};
    return fmt::format("`hperf waits --stacks{}` shows how the threads came to their deadlock", run_);
  }

  Step overhead() const {
    const std::optional<OverheadAdvice> advice = overhead_advice(profile_);
    const bool waits_more = waiting() && delay_ns() > overhead_ns(profile_).value_or(0);
    return advice && !advice->step.empty() && !waits_more ? Step(advice->step) : Step();
  }

  // A thread that waits on a condition mostly waits for another's work, so that counts only if little work was done.
  Step waiting() const {
    if (!cpu_.times) return {};
    const int64_t all_ns = delay_ns(), blocking_ns = delay_ns(WaitKind::kCondition);
    const int64_t running_ns = cpu_.times->running_ns(), busy_ns = running_ns + cpu_.times->preempted_ns.value_or(0);
    if (all_ns < kLeastNotableNs || (blocking_ns < running_ns / 2 && all_ns / 4 < busy_ns)) return {};
    return fmt::format("`hperf waits{}` tells what the {} of waiting were for, and who caused them", run_,
                       time(all_ns));
  }

  Step slow_calls() const {
    constexpr int64_t kLeastCalls = 20, kTimesTypical = 10;
    // A rare slow call of a tiny function is a pre-emption.
    constexpr int64_t kShortestTypicalNs = 10'000;
    for (const Index index : select_functions(profile_, {.sort = "total"})) {
      const Function& function = profile_.functions[index];
      if (function.system || function.unhooked || function.total_range || function.costs.calls < kLeastCalls ||
          function.costs.total_ns < costs_.self_ns / 10)
        continue;
      const int64_t typical_ns = percentile_ns(function, 0.5).value_or(0),
                    slow_ns = percentile_ns(function, 0.99).value_or(0);
      if (typical_ns < kShortestTypicalNs || slow_ns / kTimesTypical < typical_ns) continue;
      return fmt::format("`hperf slow {}{}` tells why some of its calls took {}, where most take {}", word_for(index),
                         run_, time(slow_ns), time(typical_ns));
    }
    return {};
  }

  Step lost_blocks() const {
    constexpr int64_t kLeastLostBytes = int64_t{1} << 20;
    if (!knows_lost_blocks(profile_) || costs_.lost_bytes < kLeastLostBytes) return {};
    return fmt::format("`hperf heap{}` shows which lines allocated the {} that were lost", run_,
                       format_bytes(static_cast<double>(costs_.lost_bytes)));
  }

  Step allocations() const {
    constexpr int64_t kRunningNsAnAllocation = 300, kLeastAllocations = 10'000;
    if (!cpu_.samples || costs_.allocs < kLeastAllocations || cpu_.own_ns() / costs_.allocs > kRunningNsAnAllocation)
      return {};
    return fmt::format("`hperf heap{}` shows which lines make the {}", run_, count_of(costs_.allocs, "allocation"));
  }

  Step hot_lines() const {
    if (shows_lines_ || costs_.samples < kLeastSamples) return {};
    const Function& hottest = profile_.functions[select_functions(profile_, {.sort = "cpu-self"})[0]];
    if (hottest.file.empty() || hottest.costs.cpu_self_ns < costs_.cpu_self_ns / 4) return {};
    return fmt::format("`hperf report --lines{}` shows where in {} the CPU time goes", run_, display_name(hottest));
  }

  Step exact_calls() const {
    if (has_timed_calls(profile_)) return {};
    if (costs_.samples < kLeastSamples) {
      if (profile_.heap && costs_.allocs > 0 && !is_sampled(profile_))
        return fmt::format("`hperf heap{}` shows which lines allocate", run_);
      return "so few samples say little; record a longer run, or rebuild with -finstrument-functions -g for exact "
             "calls";
    }
    if (leaders_of_worthy_files(profile_).empty())
      return "build with -g, or install the program's debug symbols, for source lines and inlined functions";
    return fmt::format(
        "`hperf suggest{}` names the flags for a rebuild that adds exact calls, latencies and a timeline", run_);
  }

  std::string page() const { return fmt::format("`hperf view{}` opens the flame graph and the timeline", run_); }

 private:
  static constexpr int64_t kLeastNotableNs = 10'000'000, kLeastSamples = 20;

  static std::string time(int64_t ns) { return format_duration(static_cast<double>(ns)); }

  int64_t delay_ns(std::optional<WaitKind> except = {}) const {
    int64_t sum = 0;
    for (const WaitGroup& group : waits_) sum += group.delays_work() && group.kind != except ? group.total_ns : 0;
    return sum;
  }

  std::string word_for(Index index) const {
    const Function& function = profile_.functions[index];
    const std::string name = display_name(function);
    return shell_join({find_functions(profile_, name).size() == 1 ? name : function.signature});
  }

  const Profile& profile_;
  const bool shows_lines_;
  const std::string& run_;
  const Costs costs_;
  const CpuTotals cpu_;
  const std::vector<WaitGroup> waits_;
};

}  // namespace

std::string next_step(const Profile& profile, bool shows_lines, const std::string& run) {
  const Adviser adviser(profile, shows_lines, run);
  for (const auto consider :
       {&Adviser::deadlock, &Adviser::overhead, &Adviser::waiting, &Adviser::slow_calls, &Adviser::lost_blocks,
        &Adviser::allocations, &Adviser::hot_lines, &Adviser::exact_calls}) {
    if (const Step step = (adviser.*consider)()) return *step;
  }
  return adviser.page();
}

}  // namespace hperf::analysis
