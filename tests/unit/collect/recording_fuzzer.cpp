// Any bytes must be refused, or give valid reports. docs/contributing.md says how to run this.
#include "collector/support/error.h"
#include "tests/unit/collect/recording_builder.h"
#include "tests/unit/collect/report_check.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

// Starts from a whole recording, and changes a few bytes in place: moving any would only break every later link.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  constexpr size_t kWindow = 16;
  static const std::string sample = hperf::sample_recording();
  if (size < sample.size()) return sample.copy(reinterpret_cast<char*>(data), max_size);
  LLVMFuzzerMutate(data + seed % (size / kWindow) * kWindow, kWindow, kWindow);
  return size;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    hperf::checked_reports({reinterpret_cast<const char*>(data), size});
  } catch (const hperf::InputError&) {
    return 0;
  }
  return 0;
}
