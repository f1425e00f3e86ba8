#include "collector/analysis/stacks.h"

namespace hperf::analysis {

std::vector<StackEntry> stack_entries(const Profile& profile, const Stack& stack, size_t limit) {
  std::vector<StackEntry> entries;
  const FrameTable& table = profile.unwound;
  for (Index at = stack.frame; at != kNone && entries.size() < limit; at = table.frames[at].parent) {
    const Frame& frame = table.frames[at];
    const Function& function = profile.functions[frame.function];
    const bool placed = frame.file != kNone && frame.line != 0;
    entries.push_back({frame.function, placed ? table.files[frame.file] : function.file,
                       placed ? frame.line : function.line, frame.inlined});
  }
  if (!stack.instrumented && !entries.empty()) return entries;
  Index node = stack.node;
  if (!entries.empty() && entries.back().function == profile.tree.nodes[node].function)
    node = profile.tree.nodes[node].parent;
  for (; node != kNone && entries.size() < limit; node = profile.tree.nodes[node].parent) {
    const Index function = profile.tree.nodes[node].function;
    entries.push_back({function, profile.functions[function].file, profile.functions[function].line});
  }
  return entries;
}

size_t nearest_user_entry(const Profile& profile, const std::vector<StackEntry>& stack) {
  std::optional<size_t> library;
  for (size_t at = 0; at < stack.size(); ++at) {
    const Function& function = profile.functions[stack[at].function];
    if (!function.system && function.name != "_start") return at;
    if (!library && !is_plumbing(function)) library = at;
  }
  return library.value_or(0);
}

}  // namespace hperf::analysis
