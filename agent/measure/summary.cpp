// Samples as JSON.
#include <algorithm>
#include <charconv>
#include <cstring>

#include "agent/measure/handle.h"

namespace hperf {
namespace {

// Writes numbers itself, because printf would follow the program's locale.
class SummaryWriter {
 public:
  SummaryWriter(hperf_measure& measure, size_t batch, size_t samples)
      : measure_(measure), batch_(batch), samples_(samples), end_(measure.json) {}

  void write() {
    const Meter& meter = measure_.meter;
    size_t interrupted = 0;
    for (size_t age = 0; age < samples_; ++age) interrupted += sample(age).interrupted;

    text("{\"unit\": \"").text(meter.unit());
    text("\", \"batch\": ").integer(batch_);
    text(", \"samples\": ").integer(samples_);
    text(", \"interrupted\": ").integer(interrupted);
    text(", \"rejected\": ").integer(measure_.rejected);
    text(", \"multiplexed\": ").text(meter.multiplexed() ? "true" : "false");
    text(",\n \"ns\": {").range(kTicks, meter.ns_per_tick()).text("}");
    text(",\n \"cycles\": ").object(meter.best_quantity());
    text(",\n \"instructions\": ").object(kInstructions);
    text(",\n \"branches\": ").object_with_part(kBranches, ", \"mispredicted\": ", kBranchMisses);
    text(",\n \"cache\": ").object_with_part(kCacheReferences, ", \"misses\": ", kCacheMisses);
    text("}");
  }

 private:
  const Sample& sample(size_t age) const {
    return measure_.samples[(measure_.count - 1 - age) % HPERF_MEASURE_MAX_SAMPLES];
  }

  SummaryWriter& text(const char* words) {
    end_ = stpcpy(end_, words);
    return *this;
  }

  SummaryWriter& integer(uint64_t value) {
    end_ = std::to_chars(end_, std::end(measure_.json), value).ptr;
    return *this;
  }

  // Six decimals, since misses for one operation can be rare.
  SummaryWriter& decimal(double value) {
    constexpr uint64_t kMillion = 1'000'000;
    value += 0.5 / kMillion;
    const auto whole = static_cast<uint64_t>(value);
    integer(whole);
    char* point = end_;
    integer(kMillion + static_cast<uint64_t>((value - whole) * kMillion));
    *point = '.';
    while (end_[-1] == '0') --end_;
    if (end_[-1] == '.') --end_;
    return *this;
  }

  SummaryWriter& range(Quantity quantity, double scale = 1) {
    if (!measure_.meter.has(quantity)) return text(R"("min": null, "max": null, "avg": null)");
    uint64_t min = UINT64_MAX;
    uint64_t max = 0;
    double sum = 0;
    for (size_t age = 0; age < samples_; ++age) {
      const uint64_t value = sample(age).values[quantity];
      min = std::min(min, value);
      max = std::max(max, value);
      sum += value;
    }
    scale /= batch_;
    text("\"min\": ").decimal(min * scale);
    text(", \"max\": ").decimal(max * scale);
    return text(", \"avg\": ").decimal(sum / samples_ * scale);
  }

  SummaryWriter& object(Quantity quantity) {
    return measure_.meter.has(quantity) ? text("{").range(quantity).text("}") : text("null");
  }

  SummaryWriter& object_with_part(Quantity whole, const char* key, Quantity part) {
    if (!measure_.meter.has(whole) && !measure_.meter.has(part)) return text("null");
    return text("{").range(whole).text(key).object(part).text("}");
  }

  hperf_measure& measure_;
  size_t batch_;
  size_t samples_;
  char* end_;  // The longest summary, with 26 numbers of 27 characters, fills half of the buffer.
};

}  // namespace
}  // namespace hperf

const char* hperf_measure_translate(hperf_measure* measure, size_t batch, size_t samples) {
  const size_t kept = std::min<size_t>(measure->count, HPERF_MEASURE_MAX_SAMPLES);
  if (batch == 0 || kept == 0) return nullptr;
  hperf::SummaryWriter(*measure, batch, samples == 0 ? kept : std::min(samples, kept)).write();
  return measure->json;
}
