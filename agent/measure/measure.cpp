// The handle's life, and samples taken by the caller.
#include <sys/mman.h>

#include <algorithm>

#include "agent/measure/handle.h"

namespace hperf {
namespace {

// Goes through the public calls, so that the cost found is the one that users' samples hold.
void calibrate(hperf_measure& measure) {
  constexpr size_t kRounds = 200;
  measure.empty = {};
  measure.count = 0;
  for (size_t round = 0; round < kRounds; ++round) {
    hperf_measure_before(&measure);
    hperf_measure_after(&measure);
  }
  Sample least = measure.samples[0];
  for (size_t round = 1; round < kRounds; ++round) {
    for (size_t i = 0; i < kQuantities; ++i) {
      least.values[i] = std::min(least.values[i], measure.samples[round].values[i]);
    }
  }
  measure.empty = least;
  measure.count = 0;
  measure.rejected = 0;
}

hperf_measure_status finish_sample(hperf_measure& measure, bool keep_interrupted) {
  if (!measure.started || !measure.meter.belongs_to_this_thread()) return HPERF_MEASURE_INVALID;
  const Sample sample = measure.meter.stop();
  measure.started = false;
  if (sample.interrupted && !keep_interrupted) {
    ++measure.rejected;
    return HPERF_MEASURE_INTERRUPTED;
  }
  measure.samples[measure.count++ % HPERF_MEASURE_MAX_SAMPLES] = corrected(measure, sample);
  return HPERF_MEASURE_OK;
}

}  // namespace

Meter& meter_of(hperf_measure& measure) {
  if (!measure.meter.belongs_to_this_thread()) {
    measure.meter.close();
    measure.meter.open();
    calibrate(measure);
  }
  return measure.meter;
}

Sample corrected(const hperf_measure& measure, Sample sample) {
  for (size_t i = 0; i < kQuantities; ++i) sample.values[i] -= std::min(sample.values[i], measure.empty.values[i]);
  return sample;
}

}  // namespace hperf

hperf_measure* hperf_measure_init() {
  void* memory =
      mmap(nullptr, sizeof(hperf_measure), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, sizeof(hperf_measure), MADV_WIPEONFORK);
  auto* measure = static_cast<hperf_measure*>(memory);
  hperf::meter_of(*measure);
  return measure;
}

void hperf_measure_deinit(hperf_measure* measure) {
  if (measure == nullptr) return;
  measure->meter.close();
  munmap(measure, sizeof *measure);
}

const char* hperf_measure_unit(hperf_measure* measure) { return hperf::meter_of(*measure).unit(); }

[[gnu::noinline]] void hperf_measure_before(hperf_measure* measure) {
  hperf::Meter& meter = hperf::meter_of(*measure);
  measure->started = true;
  meter.start();
}

[[gnu::noinline]] hperf_measure_status hperf_measure_after(hperf_measure* measure) {
  return hperf::finish_sample(*measure, true);
}

hperf_measure_status hperf_measure_after_uninterrupted(hperf_measure* measure) {
  return hperf::finish_sample(*measure, false);
}
