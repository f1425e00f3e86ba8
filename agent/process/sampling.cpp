#include "agent/process/sampling.h"

namespace hperf::agent {
namespace {

bool is_sampling;

// It delivers signals at moments of its own.
bool is_under_valgrind() { return variable("LD_PRELOAD").find("/vgpreload_") != std::string_view::npos; }

}  // namespace

void describe_sampling(format::Header& header) {
  static uint64_t tick_ns;
  if (g_settings.sample_rate == 0 || (tick_ns == 0 && system_calls_forbidden())) return;
  if (tick_ns == 0) {
    if (g_settings.sample_rate == format::kRateIfHarmless && (!kernel_has_harmless_timers() || is_under_valgrind())) {
      header.notes |= format::kSamplesUnsafe;
      return;
    }
    tick_ns = scheduler_tick_ns();
  }
  const uint64_t rate =
      g_settings.sample_rate == format::kRateIfHarmless ? format::kUsualSampleRate : g_settings.sample_rate;
  header.sample_source = format::SampleSource::kCpuTimer;
  header.tick_ns = tick_ns;
  // Only a rate that was asked for by number is worth a perf event.
  header.sample_period_ns =
      std::max(1'000'000'000 / rate, g_settings.sample_rate == format::kRateIfHarmless ? tick_ns : 0);
}

void begin_sampling(SampleHandler handler) {
  if (header().sample_source == format::SampleSource::kNone || system_calls_forbidden()) return;
  take_sample_signal(handler);
  store_release(is_sampling, true);
  if (tls.context != nullptr) start_samples(*tls.context);
}

void start_samples(ThreadContext& own) {
  if (!load_acquire(is_sampling) || system_calls_forbidden()) return;
  keep_sample_signal();
  if (own.timer.start(own.tid)) {
    own.record->cpu.is_sampled = 1;
  } else {
    add_note(format::kNoSampleTimer);
  }
}

void stop_samples(ThreadContext& own) {
  if (!load_acquire(is_sampling) || system_calls_forbidden()) return;
  own.timer.stop();
  const bool is_blocked = (change_signal_mask(SIG_BLOCK, 0) & signal_bit(kReservedSignal)) != 0;
  while (is_blocked && take_pending_signal(kReservedSignal, nullptr)) {
  }
}

void end_sampling() {
  store_release(is_sampling, false);
  for_each_context([](ThreadContext& context) { context.timer.stop(); });
}

}  // namespace hperf::agent
