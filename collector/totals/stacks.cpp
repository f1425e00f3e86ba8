#include "collector/totals/stacks.h"

#include <algorithm>

namespace hperf::totals {

SourceStack& StackResolver::resolve(const capture::CapturedStack& stack) {
  std::vector<symbols::SourceFrame>& chain = stack_.frames;
  chain.clear();
  for (const uint32_t address : stack.returns) {
    const std::vector<symbols::SourceFrame>& frames = image_.symbols.of_return[address];
    if (image_.symbols.functions[frames.back().function].origin != symbols::Origin::kAgent)
      chain.insert(chain.end(), frames.begin(), frames.end());
  }
  if (stack.truncated) chain.push_back({image_.function_of(Marker::kFramesNotKept), {}, false});
  stack_.row = stack.node == kNoIndex ? kNone : totals_.row_of_node[stack.node];
  if (stack_.row != kNone) start_at(functions_.keys()[totals_.rows[stack_.row].function]);
  return stack_;
}

// Makes the row's function the outermost frame.
void StackResolver::start_at(symbols::FunctionId id) {
  std::vector<symbols::SourceFrame>& chain = stack_.frames;
  const std::vector<symbols::NamedFunction>& named = image_.symbols.functions;
  // By name: an inlined copy of a library's template lies in another module than the address that the hook got.
  auto own = std::find_if(chain.begin(), chain.end(), [&](const symbols::SourceFrame& frame) {
    return frame.function == id || (frame.inlined && named[frame.function].signature == named[id].signature);
  });
  symbols::SourceFrame outermost = own != chain.end() ? *own : symbols::SourceFrame{id, {}, false};
  if (own == chain.end()) {
    // A scope, or a function inlined without debug information, runs in the frame of one of its timed callers.
    own = std::find_if(chain.begin(), chain.end(), [&](const symbols::SourceFrame& frame) {
      return functions_.find(frame.function) < timed_functions_;
    });
    if (own != chain.end() && image_.is_scope(id)) outermost.line = own->line;
  }
  outermost.function = id;
  chain.erase(own, chain.end());
  chain.push_back(outermost);
}

Stack StackResolver::add(const SourceStack& stack) {
  Index parent = kNone;
  for (auto source = stack.frames.rbegin(); source != stack.frames.rend(); ++source) {
    const Frame frame{parent, Index(functions_.add(source->function)), add_file(source->line.file),
                      int32_t(std::min<uint32_t>(source->line.line, INT32_MAX)), source->inlined};
    const uint32_t line = lines_.add(KeyIndex::pair(frame.file, frame.line));
    const uint32_t position = positions_.add(KeyIndex::pair(frame.function, line * 2 + (frame.inlined ? 1 : 0)));
    parent = Index(frames_.add(KeyIndex::pair(parent, position)));
    if (parent == std::ssize(table_.frames)) table_.frames.push_back(frame);
  }
  return {stack.row, parent, stack.row != kNone};
}

void StackResolver::add_call_places() {
  const std::vector<symbols::NamedFunction>& named = image_.symbols.functions;
  const auto is_timed = [&](const symbols::SourceFrame& frame) {
    return functions_.find(frame.function) < timed_functions_;
  };
  for (size_t function = 0; function < timed_functions_; ++function) {
    const symbols::FunctionId callee = functions_.keys()[function];
    for (const capture::CapturedCallPlace& place : image_.places_that_call[callee]) {
      const std::vector<symbols::SourceFrame>& chain = image_.symbols.of_return[place.return_address];
      if (place.is_inlined && named[chain[0].function].signature != named[callee].signature) continue;
      const auto caller = std::find_if(chain.begin() + (place.is_inlined ? 1 : 0), chain.end(), is_timed);
      if (caller != chain.end() && caller->line.line != 0) add({.frames = {{callee, {}, place.is_inlined}, *caller}});
    }
  }
}

Index StackResolver::add_file(std::string_view pooled_path) {
  if (pooled_path.empty()) return kNone;
  const uint32_t index = files_.add(reinterpret_cast<uintptr_t>(pooled_path.data()));
  if (index == table_.files.size()) table_.files.emplace_back(pooled_path);
  return Index(index);
}

}  // namespace hperf::totals
