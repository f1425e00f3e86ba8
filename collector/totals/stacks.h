// Turns a thread's unwound stacks into its table of frames.
#pragma once

#include <cstdint>
#include <vector>

#include "collector/model/frames.h"
#include "collector/totals/call_totals.h"

namespace hperf::totals {

struct SourceStack {
  Index row = kNone;  // of the innermost instrumented call, whose function is then the last frame
  std::vector<symbols::SourceFrame> frames;  // innermost first, with inlined calls and without the agent's
};

// Between `resolve` and `add`, the caller may drop inner frames that say nothing of what it records.
class StackResolver {
 public:
  // `functions` holds the thread's timed functions, and gains those that were only unwound.
  StackResolver(const NamedImage& image, const CallTotals& totals, FunctionTable& functions)
      : image_(image), totals_(totals), functions_(functions), timed_functions_(functions.size()) {}

  // The result is valid until the next call.
  SourceStack& resolve(const capture::CapturedStack& stack);
  // Equal stacks give equal results.
  Stack add(const SourceStack& stack);
  // Adds a chain of two frames for each known line at which one of the thread's timed functions calls another.
  void add_call_places();
  FrameTable take() { return std::move(table_); }

 private:
  void start_at(symbols::FunctionId id);
  Index add_file(std::string_view pooled_path);

  const NamedImage& image_;
  const CallTotals& totals_;
  FunctionTable& functions_;
  const size_t timed_functions_;
  SourceStack stack_;
  KeyIndex files_, lines_, positions_, frames_;
  FrameTable table_;
};

}  // namespace hperf::totals
