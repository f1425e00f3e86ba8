#include "agent/hooks/calibration.h"

#include <algorithm>
#include <utility>

#include "agent/base/spare_stack.h"
#include "agent/calls/fast_path.h"
#include "agent/calls/scopes.h"
#include "agent/calls/unhooking.h"
#include "agent/process/image.h"
#include "agent/process/threads.h"
#include "agent/recording/recording_clock.h"

namespace hperf::agent {
namespace {

using format::ExitRule;
using format::kOverheadPerTick;

constexpr int kBatches = 15;
constexpr int kCallsPerBatch = 32;
// Reading counters takes microseconds.
constexpr int kCallsPerCountedBatch = 4;

constexpr ExitRule kAllFast = ExitRule::fast_between(0, kEndOfShortBuckets);

// Copies of the exported hooks, which the program may have replaced with its own. They are called through pointers, as
// through a PLT.
void enter_copy(void* function, void* call_site) { enter_hook(function, call_site); }
void exit_copy(void* function, void* call_site) { exit_hook(function, call_site); }
void (*volatile enter_pointer)(void*, void*) = enter_copy;
void (*volatile exit_pointer)(void*, void*) = exit_copy;

// What the hooks are measured around.
using Work = void();

[[gnu::always_inline]] inline void no_work() {}

// Each step waits for the one before, also from call to call.
[[gnu::noinline]] void chain_of_multiplications() {
  constexpr int kSteps = 48;
  static uint64_t product;
  uint64_t value = product;
  for (int step = 0; step < kSteps; ++step) value = value * value + 1;
  store_relaxed(product, value);
}

template <Work kWork>
[[gnu::noinline]] void instrumented() {
  enter_pointer(reinterpret_cast<void*>(&instrumented<kWork>), __builtin_return_address(0));
  kWork();
  exit_pointer(reinterpret_cast<void*>(&instrumented<kWork>), __builtin_return_address(0));
}

struct Batch {
  uint64_t whole;
  uint64_t inside;
  uint64_t counter_inside[format::kMaxCounters];
  uint64_t counter_outside[format::kMaxCounters];
};

template <Work kWork>
class Experiment {
 public:
  explicit Experiment(ThreadCalls& calls) : calls_(calls) {
    enter_scope(calls_, "calibration", "", 0, 0);
    caller_ = tls.top->node;
    run_batch({}, false);
    callee_ = caller_->first_child != &g_no_node ? caller_->first_child : nullptr;
  }

  bool works() const { return callee_ != nullptr && callee_->buckets != 0; }

  // The medians of many batches, for one call without its work, in sixteenths.
  Batch measure(ExitRule rule, bool reset_each_call) {
    Batch batches[kBatches];
    for (Batch& batch : batches) batch = run_batch(rule, reset_each_call);
    const auto median = [&](auto field) {
      std::nth_element(batches, batches + kBatches / 2, batches + kBatches,
                       [&](const Batch& a, const Batch& b) { return field(a) < field(b); });
      return field(batches[kBatches / 2]) * kOverheadPerTick / calls_per_batch_;
    };
    Batch result{median([](const Batch& batch) { return batch.whole; }),
                 median([](const Batch& batch) { return batch.inside; })};
    for (size_t index = 0; index < g_settings.counter_count; ++index) {
      result.counter_inside[index] = median([&](const Batch& batch) { return batch.counter_inside[index]; });
      result.counter_outside[index] = median([&](const Batch& batch) { return batch.counter_outside[index]; });
    }
    return result;
  }

 private:
  Batch totals() {
    Batch now{g_clock.now(), callee_->total};
    if (g_settings.counter_count == 0) return now;
    if (const auto* extra = calls_.tree.extra_of(*callee_))
      std::copy_n(extra->counters, format::kMaxCounters, now.counter_inside);
    if (const auto* extra = calls_.tree.extra_of(*caller_))
      std::copy_n(extra->counters, format::kMaxCounters, now.counter_outside);
    return now;
  }

  // Taken beside each batch, since the machine's speed changes.
  format::Ticks time_without_hooks() const {
    if (kWork == no_work) return 0;
    finish_earlier_work();
    const format::Ticks start = g_clock.now();
    for (int call = calls_per_batch_; call > 0; --call) kWork();
    finish_earlier_work();
    return g_clock.now() - start;
  }

  Batch run_batch(ExitRule rule, bool reset_each_call) {
    const uint8_t mode = tls.mode & ~kInside;
    ExitRule unused;
    ExitRule& reset = reset_each_call ? callee_->exit_rule : unused;
    const format::Ticks work = time_without_hooks();
    tls.mode = mode;
    if (callee_ != nullptr) {
      callee_->exit_rule = rule;
      callee_->calls = 0;  // or the sampler's review would fall into the batch
    }
    instrumented<kWork>();  // so that the counts start at a hook's end, as they do between any two calls
    const Batch before = callee_ != nullptr ? totals() : Batch{};
    if (g_settings.counter_count > 0) calls_.counters.resume_counts();
    const format::Ticks start = g_clock.now();
    for (int call = calls_per_batch_; call > 0; --call) {
      store_relaxed(reset, rule);
      instrumented<kWork>();
    }
    const format::Ticks end = g_clock.now();
    enter_agent(mode);
    Batch batch = callee_ != nullptr ? totals() : Batch{};
    batch.whole = std::max(end - start, work) - work;
    batch.inside = std::max(batch.inside - before.inside, work) - work;
    for (size_t index = 0; index < g_settings.counter_count; ++index) {
      batch.counter_inside[index] -= before.counter_inside[index];
      batch.counter_outside[index] -= before.counter_outside[index];
    }
    return batch;
  }

  ThreadCalls& calls_;
  const int calls_per_batch_ = g_settings.counter_count > 0 ? kCallsPerCountedBatch : kCallsPerBatch;
  format::Node* caller_ = nullptr;
  format::Node* callee_ = nullptr;
};

format::Calibration run_experiments(ThreadCalls& calls) {
  format::Calibration costs{};
  Experiment<no_work> experiment(calls);
  if (!experiment.works()) return costs;
  const Batch timed = experiment.measure(kAllFast, false);
  costs.inside = timed.inside;
  costs.outside = timed.whole - std::min(timed.whole, timed.inside);
  std::copy_n(timed.counter_inside, format::kMaxCounters, costs.counter_inside);
  std::copy_n(timed.counter_outside, format::kMaxCounters, costs.counter_outside);
  if (tls.mode < kAlwaysSlow) costs.kept = std::max(experiment.measure({}, true).whole, timed.whole) - timed.whole;
  if (tls.mode >= kSomeUntimed) costs.untimed = experiment.measure(ExitRule::untimed_for_long(), true).whole;
  return costs;
}

template <Work kWork>
Batch cost_of_fenced_hooks(ThreadCalls& calls) {
  Experiment<kWork> experiment(calls);
  return experiment.works() ? experiment.measure(kAllFast.with_fences(true), false) : Batch{};
}

// The exit hook's first instructions hide behind steps that wait for each other, and not in an empty function. Other
// work lies between the two, which are a few nanoseconds apart.
void measure_fences(ThreadCalls& calls, HookCosts& costs) {
  const Batch hidden = cost_of_fenced_hooks<chain_of_multiplications>(calls);
  const Batch exposed = cost_of_fenced_hooks<no_work>(calls);
  if (exposed.whole == 0) return;
  const format::Overhead inside = (hidden.inside + exposed.inside) / 2, whole = (hidden.whole + exposed.whole) / 2;
  costs.fences_inside = std::max(inside, costs.inside) - costs.inside;
  costs.fences_outside = whole - costs.timed - costs.fences_inside;
}

void measure_slow_hooks(ThreadCalls& calls, HookCosts& costs) {
  Experiment<no_work> experiment(calls);
  if (!experiment.works()) return;
  const uint8_t mode = std::exchange(tls.mode, kAlwaysSlow | kInside);
  costs.slow_inside = std::max<format::Overhead>(experiment.measure({}, false).inside, costs.inside) - costs.inside;
  calls.machine.start_watching();
  costs.watched_hook =
      (static_cast<format::Overhead>(experiment.measure({}, false).whole) - costs.timed - costs.kept) / 2;
  tls.mode = mode;
}

void calibrate() {
  ThreadContext& real = *tls.context;
  ShadowFrame* const real_top = tls.top;
  auto* scratch = allocate_array<ThreadContext>(1);
  if (scratch == nullptr) return;
  format::Thread unlisted{};
  if (scratch->calls.start(scratch->arena, unlisted, {EventBudget::Keep::kAll, UINT32_MAX},
                           real.calls.machine.stack_top())) {
    scratch->calls.tree.ignore_patterns();
    scratch->calls.counters = real.calls.counters;
    scratch->patches_seen = g_unhooking.generation;
    tls.context = scratch;
    const format::Calibration costs = run_experiments(scratch->calls);
    HookCosts hook_costs{
        .timed = costs.inside + costs.outside, .untimed = costs.untimed, .kept = costs.kept, .inside = costs.inside};
    if (tls.mode < kAlwaysSlow) {
      measure_fences(scratch->calls, hook_costs);
      measure_slow_hooks(scratch->calls, hook_costs);
    }
    g_clock.add_anchor();
    hook_costs.shortest_timeable = g_clock.ticks_in_microseconds(format::kShortestTimeableNs) * kOverheadPerTick / 1000;
    g_costs = hook_costs;
    real.calls.counters = scratch->calls.counters;
    header().calibration = costs;
    scratch->calls.stack.release();
  }
  tls.context = &real;
  tls.top = real_top;
  tls.pause_switches_seen = real.record->pause_switches_seen;
  release_array(scratch, 1);
}

}  // namespace

void calibrate_ahead() {
  if (load_relaxed(g_image.calibrated) || !is_enabled() || system_calls_forbidden() ||
      !atomic_replace(g_image.calibrated, false, true))
    return;
  const uint32_t switches = pause_switches();
  on_spare_stack([] {  // and without signals: a handler's calls would go to the scratch tree
    const SignalSet held = std::exchange(tls.held_signals, 0);
    calibrate();
    tls.held_signals = held;
  });
  if (pause_switches() != switches) store_relaxed(g_image.calibrated, false);  // paused hooks cost nothing
}

void calibrate_once() {
  calibrate_ahead();
  if (tls.context->record != nullptr) atomic_or(header().flags, format::kInstrumented);  // the scratch context has none
}

}  // namespace hperf::agent
