// A captured program image with names for its code: all that its threads' reports share.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "collector/collect/capture.h"
#include "collector/symbols/symbolizer.h"

namespace hperf {

using symbols::FunctionId, symbols::NamedFunction, symbols::Origin, symbols::SourceFrame, symbols::SourceLine,
    symbols::Symbols;

class Log;

enum class Marker : uint8_t { kPathsNotKept, kFramesNotKept, kUnknownCaller };

struct Image {
  Image(Capture captured, Log& log);

  FunctionId function_of(Callee callee) const {
    return callee.is_scope ? first_scope + callee.index : symbols.of_entry[callee.index];
  }
  FunctionId function_of(Marker marker) const { return first_marker + uint32_t(marker); }
  bool is_scope(FunctionId function) const { return function >= first_scope && function < first_marker; }
  bool is_marker(FunctionId function) const { return function >= first_marker; }

  Capture capture;
  Symbols symbols;  // `functions` ends with the scopes and then the markers
  FunctionId first_scope;
  FunctionId first_marker;
};

// Numbers the functions of one report: keys are FunctionIds.
using FunctionTable = KeyIndex;

}  // namespace hperf
