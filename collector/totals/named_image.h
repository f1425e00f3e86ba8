// A captured program image with names for its code: all that its threads' profiles share.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "collector/capture/capture.h"
#include "collector/model/process.h"
#include "collector/support/log.h"
#include "collector/symbols/filter.h"
#include "collector/symbols/symbolizer.h"

namespace hperf::totals {

enum class Marker : uint8_t { kPathsNotKept, kFramesNotKept, kUnknownCaller, kGeneratedCode, kUnseenWait };

struct NamedImage {
  NamedImage(capture::Capture captured, const Log& log, symbols::OpenBinaries* binaries = nullptr);

  symbols::FunctionId function_of(capture::Callee callee) const {
    return callee.is_scope ? first_scope + callee.index : symbols.of_entry[callee.index];
  }
  symbols::FunctionId function_of(Marker marker) const { return first_marker + uint32_t(marker); }
  bool is_scope(symbols::FunctionId function) const { return function >= first_scope && function < first_marker; }
  // The last one stands for no calls, so it has no counts to show.
  bool is_marker(symbols::FunctionId function) const {
    return function >= first_marker && function != function_of(Marker::kUnseenWait);
  }

  capture::Capture capture;
  symbols::Symbols symbols;  // `functions` ends with the scopes and then the markers
  symbols::FunctionId first_scope;
  symbols::FunctionId first_marker;
  symbols::Filter filter;
  std::vector<bool> unhooked;                                             // for each function
  std::vector<std::vector<capture::CapturedCallPlace>> places_that_call;  // likewise
  std::vector<double> sample_scales;                                      // for each thread
  Process process;                                                        // without the heap's curve
};

// Numbers the functions of one thread's profile: keys are FunctionIds.
using FunctionTable = KeyIndex;

}  // namespace hperf::totals
